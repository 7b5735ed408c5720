// A bot to start from. It plays any game: it likes to attack, dislikes passing, and is otherwise
// random. Your game's page on the site gives the rules and the observation's fields.
//
// System.out.println(turn.observation()) shows what the bot sees, with: botfray play ... --logs
import botfray.Json;
import botfray.Player;
import botfray.Turn;
import java.io.IOException;
import java.util.List;

public class Bot extends Player {
    /** Returns one of turn.legalActions. */
    @Override
    public long act(Turn turn) {
        long best = 0;
        double bestAppeal = -1;
        for (long action : turn.legalActions) {
            double appeal = value(turn.detail(action)) + turn.random.nextDouble();
            if (appeal > bestAppeal) {
                best = action;
                bestAppeal = appeal;
            }
        }
        turn.note = "I chose: " + turn.describe(best);
        return best;
    }

    static double value(Json detail) {
        if (!detail.has("kind")) return 1;
        String kind = detail.get("kind").text();
        for (String word : List.of("ATTACK", "CAPTURE", "KILL", "SHOOT")) {
            if (kind.contains(word)) return 2;
        }
        return kind.equals("KIND_PASS") || kind.startsWith("KIND_END_") ? 0.5 : 1;
    }

    public static void main(String[] arguments) throws IOException {
        new Bot().run();
    }
}
