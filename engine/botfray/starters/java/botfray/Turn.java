package botfray;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** One decision, as a bot sees it. */
public final class Turn {
    /** One more than the engine keeps, so that it notices the excess and says so in the log. */
    private static final int MOST_MARKS_SENT = 301;

    /** A Turn of bot.proto. */
    public final Json message;
    public final int seat;
    /** Seeded for this seat: use only this, and your play can be repeated. */
    public final Random random;
    public final List<Long> legalActions = new ArrayList<>();
    /** Shown beside this move in the viewer, to you alone. */
    public String note = "";
    /** As JSON. */
    final List<String> marks = new ArrayList<>();
    private final Json params;
    private final RulesServer rules;

    Turn(Json message, int seat, Random random, Json params, RulesServer rules) {
        this.message = message;
        this.seat = seat;
        this.random = random;
        this.params = params;
        this.rules = rules;
        for (Json action : message.get("legal_actions").items()) legalActions.add((long) action.number());
    }

    public Json observation() {
        return message.get("observation");
    }

    public List<Json> events() {
        return message.get("events").items();
    }

    /** In seconds. */
    public double timeLeft() {
        return message.get("time_left_ms").number() / 1000;
    }

    public String describe(long action) {
        return described(action).get("text").text();
    }

    public Json detail(long action) {
        return described(action).get("detail");
    }

    /** A parameter of bot.toml, with the value that it has in this match. */
    public Json param(String name) {
        if (params.has(name)) return params.get(name);
        throw new IllegalArgumentException("There is no parameter " + name + ". Declare it in bot.toml.");
    }

    /** The recent events, what this seat knows, and each legal action by its number. */
    public String text() {
        return rules.call("turn_text").text();
    }

    /** A whole state that agrees with all that this seat has seen. The rest is drawn at random. */
    public State sampleState() {
        return new State(rules, rules.call("sample"));
    }

    /** Plays that many fresh samples to their ends with random actions. */
    public Playouts playouts(int count) {
        return Playouts.from(rules.call("playouts", count));
    }

    /** The same, but this seat plays the action first. */
    public Playouts playouts(int count, long action) {
        return Playouts.from(rules.call("playouts", count, action));
    }

    /** Draws on a square at this move, for you alone. The place is its name or its number. */
    public void mark(Object place, String label, String colour) {
        if (marks.size() >= MOST_MARKS_SENT) return;
        marks.add("{\"place\":" + markText(place) + ",\"label\":" + markText(label) + ",\"colour\":" + markText(colour) + "}");
    }

    public void mark(Object place, String label) {
        mark(place, label, "");
    }

    public void mark(Object place) {
        mark(place, "", "");
    }

    private static String markText(Object value) {
        String text = value == null ? "" : value.toString();
        // The bridge cuts each text to 16 characters, which 32 chars always hold.
        return Json.quote(text.substring(0, Math.min(text.length(), 32)));
    }

    private Json described(long action) {
        int index = legalActions.indexOf(action);
        if (index < 0) throw new IllegalArgumentException("Action " + action + " is not legal now.");
        return message.get("described_actions").items().get(index);
    }
}
