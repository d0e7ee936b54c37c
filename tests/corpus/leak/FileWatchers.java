// Each theme that is loaded opens a WatchService, which has a thread inside the JDK.
// cause: leak
// jdk: 8
// layout: boot
// tasks: 130
package com.shop.themes;

import corpus.Harness;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Paths;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;

public class FileWatchers {
    static void loadTheme(int request) throws IOException {
        WatchService changes = FileSystems.getDefault().newWatchService(); // CULPRIT
        Paths.get("boot").register(changes, StandardWatchEventKinds.ENTRY_MODIFY);
    }

    public static void main(String[] args) {
        Harness.serve(60, 70, FileWatchers::loadTheme);
    }
}
