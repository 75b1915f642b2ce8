"""A loopback proxy that behaves like bad Wi-Fi: it can stall all traffic without closing a connection."""

import socket
import threading
from contextlib import suppress

# By the page's own clock, which a busy test process cannot slow.
TIME_THE_WARNING = """() => {
    window.warned = new Promise(resolve => new MutationObserver(() => {
        if (document.body.dataset.trouble) resolve((performance.now() - lastHeard) / 1000);
    }).observe(document.body, {attributes: true}));
}"""

# As a sitecustomize.py. The other end of each connection has gone in the instant before it is shut down.
GONE_AT_THE_LAST_MOMENT = """
import errno, socket

def shutdown(*_):
    raise OSError(errno.ENOTCONN, "Transport endpoint is not connected")

socket.socket.shutdown = shutdown
"""


class Wifi:
    """Forwards its own port to the server's. `stall()` holds every byte back until `recover()`."""

    def __init__(self, server_port):
        self._server_port, self._open, self._lost = server_port, [], set()
        self._flowing = threading.Event()
        self._flowing.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.recover(lossy=True)
        for each in [self._listener, *self._open]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def stall(self):
        self._flowing.clear()

    def recover(self, lossy=False):
        """With `lossy`, the old connections stay open and swallow everything, as on a new network."""
        if lossy:
            self._lost.update(self._open)
        self._flowing.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", self._server_port))
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._forward, args=ends, daemon=True).start()

    def _forward(self, source, sink):
        with suppress(OSError):
            while True:
                data = source.recv(65536)
                self._flowing.wait()
                if source not in self._lost:
                    sink.sendall(data) if data else sink.shutdown(socket.SHUT_WR)
                if not data:
                    return


def close_a_tab(port, path, echoes):
    """Open a page's socket, send some echoes and the goodbye at once, and wait until the server hangs up."""
    request = (
        f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
    )
    echo, goodbye = b"\x81\x81\0\0\0\0.", b"\x88\x80\0\0\0\0"
    with socket.create_connection(("127.0.0.1", port), timeout=30) as tab:
        tab.sendall(request.encode())
        received = b""
        while b'"url"' not in received:
            assert (more := tab.recv(4096)), received
            received += more
        tab.sendall(echo * echoes + goodbye)
        while tab.recv(4096):
            pass
