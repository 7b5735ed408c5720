package botfray;

/** The results of a batch of playouts. The points and the scores are means, by seat. */
public record Playouts(long count, long decisions, double[] points, double[] scores) {
    static Playouts from(Json result) {
        return new Playouts(
                (long) result.get("count").number(),
                (long) result.get("decisions").number(),
                numbers(result.get("points")),
                numbers(result.get("scores")));
    }

    private static double[] numbers(Json list) {
        return list.items().stream().mapToDouble(Json::number).toArray();
    }
}
