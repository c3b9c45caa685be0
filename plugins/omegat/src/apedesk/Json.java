package apedesk;

import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;

/** As much JSON as our requests need. OmegaT's versions share no library for it. */
final class Json {
    private Json() {}

    /** One line of ASCII, without the names whose value is null. */
    static String object(List<String> namesAndValues) {
        StringJoiner fields = new StringJoiner(",", "{", "}");
        for (int n = 0; n < namesAndValues.size(); n += 2) {
            if (namesAndValues.get(n + 1) != null) {
                fields.add(quoted(namesAndValues.get(n)) + ":" + quoted(namesAndValues.get(n + 1)));
            }
        }
        return fields.toString();
    }

    private static String quoted(String text) {
        StringBuilder out = new StringBuilder("\"");
        for (char each : text.toCharArray()) {
            boolean isPlain = each >= ' ' && each <= '~' && each != '"' && each != '\\';
            out.append(isPlain ? String.valueOf(each) : String.format("\\u%04x", (int) each));
        }
        return out.append('"').toString();
    }

    /** The first text under this name. Inside a text, each quotation mark is escaped, so none is mistaken. */
    static String text(String json, String name) throws IOException {
        String opening = "\"" + name + "\":\"";
        int start = json.indexOf(opening);
        StringBuilder out = new StringBuilder();
        for (int n = start + opening.length(); start >= 0 && n < json.length(); n++) {
            char each = json.charAt(n);
            if (each == '"') {
                return out.toString();
            } else if (each != '\\') {
                out.append(each);
            } else if (json.charAt(++n) == 'u') {
                out.append((char) Integer.parseInt(json.substring(n + 1, n + 5), 16));
                n += 4;
            } else {
                int kind = "bfnrt".indexOf(json.charAt(n));
                out.append(kind < 0 ? json.charAt(n) : "\b\f\n\r\t".charAt(kind));
            }
        }
        throw new IOException("Another program than ape-serve answers at its address.");
    }
}
