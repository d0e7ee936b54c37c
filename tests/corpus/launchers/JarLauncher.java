package org.springframework.boot.loader;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.SecureClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Stands in for Spring Boot's launcher, which neither Debian nor conda-forge has. It loads classes
 * from BOOT-INF in the main jar, and gives them the code sources that Spring Boot 2 does.
 */
public final class JarLauncher extends SecureClassLoader {
    private static final String CLASSES = "BOOT-INF/classes/";

    private final Map<String, byte[]> files = new HashMap<>();
    private final Map<String, CodeSource> sources = new HashMap<>();

    private JarLauncher(String jar) throws IOException {
        for (Map.Entry<String, byte[]> entry : unzip(new FileInputStream(jar)).entrySet()) {
            String name = entry.getKey();
            if (name.startsWith(CLASSES))
                add(name.substring(CLASSES.length()), entry.getValue(), jar + "!/BOOT-INF/classes");
            else if (name.endsWith(".jar"))
                for (Map.Entry<String, byte[]> nested : unzip(new ByteArrayInputStream(entry.getValue())).entrySet())
                    add(nested.getKey(), nested.getValue(), jar + "!/" + name);
        }
    }

    private void add(String name, byte[] bytes, String path) throws IOException {
        files.put(name, bytes);
        sources.put(name, new CodeSource(new URL("jar:file:" + path + "!/"), (CodeSigner[]) null));
    }

    private static Map<String, byte[]> unzip(InputStream archive) throws IOException {
        Map<String, byte[]> entries = new HashMap<>();
        byte[] buffer = new byte[8192];
        try (ZipInputStream zip = new ZipInputStream(archive)) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                for (int count; (count = zip.read(buffer)) > 0; )
                    bytes.write(buffer, 0, count);
                entries.put(entry.getName(), bytes.toByteArray());
            }
        }
        return entries;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String file = name.replace('.', '/') + ".class";
        byte[] bytes = files.get(file);
        if (bytes == null)
            throw new ClassNotFoundException(name);
        return defineClass(name, bytes, 0, bytes.length, sources.get(file));
    }

    @Override
    protected URL findResource(String name) {
        try {
            return files.containsKey(name) ? Files.write(Files.createTempFile(null, null), files.get(name)).toUri().toURL() : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        ClassLoader loader = new JarLauncher(JarLauncher.class.getProtectionDomain().getCodeSource().getLocation().getPath());
        Thread.currentThread().setContextClassLoader(loader);
        loader.loadClass(System.getProperty("corpus.main")).getMethod("main", String[].class).invoke(null, (Object) args);
    }
}
