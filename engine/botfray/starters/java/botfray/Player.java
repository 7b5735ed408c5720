package botfray;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Random;

/** Speaks to Botfray's stdio bridge. docs/languages.md describes it. */
public abstract class Player {
    /** Return this from act() to give up the match. */
    public static final long RESIGN = Long.MIN_VALUE;

    private final OutputStream bridge = new FileOutputStream(FileDescriptor.out);
    private final RulesServer rules = new RulesServer();

    /** Takes a Start of bot.proto. */
    public void start(Json start) {}

    public abstract long act(Turn turn);

    /** Takes an End of bot.proto. */
    public void end(Json end) {}

    /** Without described actions, turns are smaller and quicker to read. */
    public boolean wantsDescribedActions() {
        return true;
    }

    /** Plays the seat that this process was started for. Load your tables first. */
    public final void run() throws IOException {
        // Messages keep the real standard output, and the bot's own prints go to its log.
        System.setOut(System.err);
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        send("hello", "\"described_actions\":" + wantsDescribedActions());
        Random random = null;
        Json params = null;
        int seat = 0;
        for (String line; (line = lines.readLine()) != null; ) {
            Json message = Json.parse(line);
            if (message.has("start")) {
                Json start = message.get("start");
                random = new Random(Long.parseLong(start.get("bot_seed").text()));
                seat = start.get("seat").integer();
                params = start.has("params") ? start.get("params") : Json.parse("{}");
                rules.beginMatch(line);
                start(start);
            } else if (message.has("turn")) {
                rules.beginTurn(line);
                answer(new Turn(message.get("turn"), seat, random, params, rules));
            } else if (message.has("end")) {
                end(message.get("end"));
            }
        }
    }

    private void answer(Turn turn) throws IOException {
        long action = act(turn);
        String note = turn.note.substring(0, Math.min(turn.note.length(), 1000));
        String fields = "\"turn_id\":" + turn.message.get("id").integer() + ",\"note\":" + Json.quote(note)
                + ",\"marks\":[" + String.join(",", turn.marks) + "]";
        if (action == RESIGN) send("resignation", fields);
        else send("move", fields + ",\"action\":" + action);
    }

    private void send(String kind, String fields) throws IOException {
        bridge.write(("{\"" + kind + "\":{" + fields + "}}\n").getBytes(UTF_8));
    }
}
