"""A Flask application for gunicorn; as a script, `web.py SOCKET COUNT` sends it requests."""

import socket
import sys

if __name__ == "__main__":
    for _ in range(int(sys.argv[2])):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(sys.argv[1])
            client.sendall(b"GET / HTTP/1.0\r\n\r\n")
            while client.recv(65536):
                pass
    sys.exit()

import flask

app = flask.Flask(__name__)


def total(count: int) -> int:
    return sum(number * number for number in range(count))


@app.get("/")
def index() -> str:
    return flask.render_template_string("<p>{{ total }}</p>", total=total(20000))
