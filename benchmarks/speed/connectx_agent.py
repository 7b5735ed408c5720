"""Plays connectx at random over HTTP, on a free port of loopback, which it prints."""

import json
import random
from http.server import BaseHTTPRequestHandler, HTTPServer


class Agent(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        top_row = request["state"]["observation"]["board"][: request["configuration"]["columns"]]
        column = random.choice([column for column, mark in enumerate(top_row) if not mark])
        answer = json.dumps({"action": column}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Agent)
    print(server.server_port, flush=True)
    server.serve_forever()
