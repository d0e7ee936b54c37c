// Each upload gets a timer for its time-out. The task is cancelled, but the timer is not.
// cause: leak
// says: cancel
// jdk: 8
// layout: jar
package com.shop.files;

import corpus.Harness;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CopyOnWriteArrayList;

public class TimerPerUpload {
    static final List<Upload> history = new CopyOnWriteArrayList<>();

    static class Upload {
        final Timer watchdog = new Timer("upload-watchdog", true); // CULPRIT

        void receive() {
            TimerTask abort = new TimerTask() {
                public void run() {}
            };
            watchdog.schedule(abort, 30_000);
            Harness.sleep(10);
            abort.cancel();
        }
    }

    public static void main(String[] args) {
        Harness.serve(70, 50, request -> {
            Upload upload = new Upload();
            history.add(upload);
            upload.receive();
        });
    }
}
