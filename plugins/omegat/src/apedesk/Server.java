package apedesk;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.omegat.core.data.ProjectProperties;
import org.omegat.util.StaticUtils;

/** Talks to ape-serve. */
final class Server {
    private static final String SETTINGS = "ape-desk.properties";
    private static final int CONNECTING_MILLISECONDS = 2_000, ANSWERING_MILLISECONDS = 120_000;

    /** The server has answered, and said no. */
    static final class Refusal extends IOException {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    /** A request's body. A project may choose the profile, but never the server: it can come from a stranger. */
    static String about(ProjectProperties project, String... namesAndValues) {
        String usual = setting(StaticUtils.getConfigDir(), "profile", "");
        List<String> fields = new ArrayList<>(Arrays.asList(
                "profile", setting(project.getProjectRoot(), "profile", usual),
                "source_lang", project.getSourceLanguage().getLanguage(),
                "target_lang", project.getTargetLanguage().getLanguage()));
        fields.addAll(Arrays.asList(namesAndValues));
        return Json.object(fields);
    }

    String post(String call, String body) throws IOException {
        String folder = StaticUtils.getConfigDir(), token = setting(folder, "token", "");
        String address = setting(folder, "url", "http://localhost:8500").replaceAll("/+$", "");
        int status;
        String answer;
        try {
            URL url = new URL(address + "/api/" + call);
            HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout(CONNECTING_MILLISECONDS);
            connection.setReadTimeout(ANSWERING_MILLISECONDS);
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Content-Type", "application/json");
            if (!token.isEmpty()) {
                connection.setRequestProperty("Authorization", "Bearer " + token);
            }
            connection.setDoOutput(true);
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body.getBytes(StandardCharsets.UTF_8));
            }
            status = connection.getResponseCode();
            answer = read(status < 400 ? connection.getInputStream() : connection.getErrorStream());
        } catch (IOException error) {
            throw new IOException("ape-serve does not answer at " + address
                    + ". Your edits are kept, and will be sent when it does.", error);
        }
        if (status != 200) {
            throw new Refusal(answer.contains("\"error\":\"") ? Json.text(answer, "error") : "HTTP " + status);
        }
        return answer;
    }

    private static String read(InputStream stream) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = stream) {
            byte[] chunk = new byte[8192];
            for (int size; in != null && (size = in.read(chunk)) > 0; ) {
                bytes.write(chunk, 0, size);
            }
        }
        return new String(bytes.toByteArray(), StandardCharsets.UTF_8);
    }

    private static String setting(String folder, String name, String usual) {
        Properties settings = new Properties();
        File file = new File(folder, SETTINGS);
        if (file.isFile()) {
            try (Reader reader = Files.newBufferedReader(file.toPath(), StandardCharsets.UTF_8)) {
                settings.load(reader);
            } catch (IOException | IllegalArgumentException error) {
                Notice.once(new IOException(file + " cannot be read. Save it as UTF-8."));
            }
        }
        // Notepad may put a byte-order mark before the first name.
        return settings.getProperty(name, settings.getProperty("\ufeff" + name, usual)).trim();
    }
}
