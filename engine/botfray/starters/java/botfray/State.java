package botfray;

import java.util.List;
import java.util.Optional;

/**
 * A whole match in progress, which the rules server holds until close() or the next match.
 * docs/rules-in-any-language.md describes it.
 */
public final class State implements AutoCloseable {
    /** A viewer is a seat, or one of these. */
    public static final int SPECTATOR = -1, EVERYTHING = -2;

    /** How a match ended, by seat. The best rank is 1. */
    public record Outcome(List<Integer> ranks, List<Integer> scores, String reason) {}

    private final RulesServer server;
    private final long number;
    /** Null once it is freed. */
    private Json status;

    State(RulesServer server, Json status) {
        this.server = server;
        this.number = (long) status.get("state").number();
        this.status = status;
    }

    /** The seats that are due. There are none when the match is over. */
    public List<Integer> toAct() {
        return integers(status().get("to_act"));
    }

    /** Empty for a seat that is not due. */
    public List<Long> legalActions(int seat) {
        List<Json> bySeat = status().get("legal_actions").items();
        if (seat < 0 || seat >= bySeat.size()) return List.of();
        return bySeat.get(seat).items().stream().map(action -> (long) action.number()).toList();
    }

    public Optional<Outcome> outcome() {
        if (!status().has("outcome")) return Optional.empty();
        Json ended = status().get("outcome");
        return Optional.of(
                new Outcome(integers(ended.get("ranks")), integers(ended.get("scores")), ended.get("reason").text()));
    }

    /** Plays the action, and then all forced ones. An illegal one throws and changes nothing. */
    public void apply(int seat, long action) {
        status = server.call("apply", number, seat, action);
    }

    @Override
    public State clone() {
        return new State(server, server.call("clone", number));
    }

    public Json observe(int viewer) {
        return server.call("observe", number, viewer);
    }

    public String text(int viewer) {
        return server.call("text", number, viewer).text();
    }

    public String describe(int seat, long action) {
        return server.call("describe", number, seat, action).text();
    }

    public Json detail(int seat, long action) {
        return server.call("detail", number, seat, action);
    }

    /** Plays that many clones to their ends with random actions. */
    public Playouts playouts(int count) {
        return Playouts.from(server.call("playouts", count, null, number));
    }

    /** Frees the state. */
    @Override
    public void close() {
        status = null;
        server.call("free", number);
    }

    private Json status() {
        if (status == null) throw new IllegalStateException("This state has been freed.");
        return status;
    }

    private static List<Integer> integers(Json list) {
        return list.items().stream().map(Json::integer).toList();
    }
}
