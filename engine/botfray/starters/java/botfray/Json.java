package botfray;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** As much JSON as the stdio bridge writes, which has no spaces. Enums are their names. */
public record Json(Object value) {
    public static Json parse(String source) {
        return new Reader(source).read();
    }

    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            if (letter >= ' ' && letter != '"' && letter != '\\') quoted.append(letter);
            else quoted.append(String.format("\\u%04x", (int) letter));
        }
        return quoted.append('"').toString();
    }

    public boolean has(String key) {
        return ((Map<?, ?>) value).containsKey(key);
    }

    public Json get(String key) {
        Json found = (Json) ((Map<?, ?>) value).get(key);
        if (found == null) throw new IllegalArgumentException("There is no field " + key);
        return found;
    }

    @SuppressWarnings("unchecked")
    public List<Json> items() {
        return (List<Json>) value;
    }

    public String text() {
        return (String) value;
    }

    public double number() {
        return (Double) value;
    }

    public int integer() {
        return (int) number();
    }

    public boolean flag() {
        return (Boolean) value;
    }

    @Override
    public String toString() {
        return value instanceof Double whole && whole % 1 == 0 ? "" + whole.longValue() : "" + value;
    }

    private static final class Reader {
        private final String source;
        private int at;

        Reader(String source) {
            this.source = source;
        }

        Json read() {
            if (skips('{')) {
                Map<String, Json> fields = new LinkedHashMap<>();
                for (; !skips('}'); skips(',')) {
                    String key = read().text();
                    skips(':');
                    fields.put(key, read());
                }
                return new Json(fields);
            }
            if (skips('[')) {
                List<Json> items = new ArrayList<>();
                for (; !skips(']'); skips(',')) items.add(read());
                return new Json(items);
            }
            return new Json(skips('"') ? restOfText() : word());
        }

        private boolean skips(char expected) {
            boolean found = source.charAt(at) == expected;
            if (found) at++;
            return found;
        }

        private Object word() {
            int start = at;
            while (",]}".indexOf(source.charAt(at)) < 0) at++;
            String word = source.substring(start, at);
            return switch (word) {
                case "true" -> true;
                case "false" -> false;
                case "null" -> null;
                default -> Double.valueOf(word);
            };
        }

        private String restOfText() {
            StringBuilder text = new StringBuilder();
            while (!skips('"')) {
                if (!skips('\\')) {
                    text.append(source.charAt(at++));
                } else if (skips('u')) {
                    text.append((char) Integer.parseInt(source, at, at += 4, 16));
                } else {
                    char escaped = source.charAt(at++);
                    int index = "bfnrt".indexOf(escaped);
                    text.append(index < 0 ? escaped : "\b\f\n\r\t".charAt(index));
                }
            }
            return text.toString();
        }
    }
}
