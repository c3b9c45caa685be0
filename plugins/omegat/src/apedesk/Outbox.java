package apedesk;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.omegat.util.StaticUtils;

/** Confirmed segments wait on the disk, a file each, until the server has logged them. */
final class Outbox {
    private static final int RETRY_SECONDS = 5;

    private final Server server;
    private final ScheduledExecutorService sender = Executors.newSingleThreadScheduledExecutor(work -> {
        Thread thread = new Thread(work, "APE Desk");
        thread.setDaemon(true);
        return thread;
    });
    private long last; // the time in the newest file's name

    Outbox(Server server) {
        this.server = server;
        sender.scheduleWithFixedDelay(this::trySending, RETRY_SECONDS, RETRY_SECONDS, TimeUnit.SECONDS);
    }

    private static File folder() {
        return new File(StaticUtils.getConfigDir(), "ape-desk-outbox");
    }

    /** Never waits for the server. */
    void add(String body) {
        last = Math.max(last + 1, System.currentTimeMillis());
        try {
            Path draft = Files.createTempFile(Files.createDirectories(folder().toPath()), "", ".tmp");
            Files.write(draft, body.getBytes(StandardCharsets.UTF_8));
            String name = last + "-" + UUID.randomUUID() + ".json";
            Files.move(draft, draft.resolveSibling(name), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException error) {
            Notice.once(new IOException("Edits cannot be kept in " + folder() + ", so they are not learned."));
        }
        sender.execute(this::trySending);
    }

    private void trySending() {
        try {
            send();
        } catch (IOException error) {
            Notice.once(error);
        }
    }

    /** Oldest first. One that the server refuses stays for later, and holds up no other. */
    synchronized void send() throws IOException {
        File[] waiting = folder().listFiles((parent, name) -> name.endsWith(".json"));
        if (waiting == null) {
            return;
        }
        Arrays.sort(waiting);
        for (File file : waiting) {
            try {
                String answer = server.post("learn", new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8));
                if (answer.contains("\"revised\":")) { // it was our server
                    Files.deleteIfExists(file.toPath());
                }
            } catch (Server.Refusal refusal) {
                Notice.once(refusal);
            }
        }
    }
}
