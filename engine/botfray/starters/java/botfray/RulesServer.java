package botfray;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;

/** Starts the rules server as a child of the bot, and calls it through pipes. */
final class RulesServer {
    private static final String STOPPED = "The rules server has stopped. The bot's log may say why.";

    private Writer calls;
    private BufferedReader answers;
    // The bridge's lines are kept until a call needs them, so a bot that makes none pays nothing.
    private String unsentStart;
    private String unsentTurn;

    synchronized void beginMatch(String line) {
        unsentStart = line;
        unsentTurn = null;
    }

    synchronized void beginTurn(String line) {
        unsentTurn = line;
    }

    /** Each argument is a number, null, or a text that holds JSON. */
    synchronized Json call(String name, Object... arguments) {
        if (calls == null) launch();
        String[] unsent = {unsentStart, unsentTurn};
        unsentStart = unsentTurn = null;
        for (String line : unsent) {
            if (line != null) request("message", line);
        }
        return request(name, arguments);
    }

    private void launch() {
        String python = System.getenv("BOTFRAY_PYTHON");
        if (python == null) {
            throw new IllegalStateException("BOTFRAY_PYTHON is not set. Start the bot with a current Botfray.");
        }
        try {
            Process server = new ProcessBuilder(python, "-P", "-m", "botfray.sdk.rules_server")
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            calls = server.outputWriter(UTF_8);
            answers = server.inputReader(UTF_8);
        } catch (IOException error) {
            throw new IllegalStateException("The rules server could not be started.", error);
        }
    }

    private Json request(String name, Object... arguments) {
        StringBuilder call = new StringBuilder("[\"").append(name).append('"');
        for (Object argument : arguments) call.append(',').append(argument);
        String line;
        try {
            calls.append(call).append("]\n").flush();
            line = answers.readLine();
        } catch (IOException error) {
            throw new IllegalStateException(STOPPED, error);
        }
        if (line == null) throw new IllegalStateException(STOPPED);
        Json answer = Json.parse(line);
        if (answer.has("error")) throw new IllegalArgumentException(answer.get("error").text());
        return answer.get("result");
    }
}
