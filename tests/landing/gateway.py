"""TLS and SASL/PLAIN in front of the mock cluster, which has neither. It listens on loopback."""

import socket
import socketserver
import ssl
import struct
import subprocess
import threading
from contextlib import suppress

_HANDSHAKE, _API_VERSIONS, _AUTHENTICATE = 17, 18, 36
_AUTHENTICATION_FAILED = 58


def certificate(folder, name, password=None):
    """The paths of a self-signed certificate for loopback, and of its key."""
    paths = folder / f"{name}.pem", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    command += ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-out", paths[0], "-keyout", paths[1], *(["-passout", "stdin"] if password else ["-nodes"])]
    subprocess.run(command, input=password, text=True, check=True, capture_output=True)
    return paths


class Gateway(socketserver.ThreadingTCPServer):
    """Lets in clients that have the certificate `client` and the `credentials`."""

    daemon_threads = True

    def __init__(self, cluster, server, client, credentials):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.port, self.credentials = self.server_address[1], credentials
        self.address = f"127.0.0.1:{self.port}"
        self.broker_port = int(cluster.address.rpartition(":")[2])
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(*server)
        self.tls.load_verify_locations(client)
        self.tls.verify_mode = ssl.CERT_REQUIRED
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def _receive(stream):
    return stream.read(int.from_bytes(stream.read(4)))


def _framed(message):
    return len(message).to_bytes(4) + message


def _string(text):
    return len(text).to_bytes(2) + text


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        self.admitted = False
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as client,
            socket.create_connection(("127.0.0.1", self.server.broker_port)) as self.broker,
            client.makefile("rb") as requests,
            self.broker.makefile("rb") as self.responses,
        ):
            while (request := _receive(requests)) and (response := self.answer(request)):
                client.sendall(_framed(response))

    def answer(self, request):
        api, number = int.from_bytes(request[:2]), request[4:8]
        if api == _HANDSHAKE:
            return number + struct.pack(">hi", 0, 1) + _string(b"PLAIN")
        if api == _AUTHENTICATE:
            sent = request.split(b"\0")[-2:]
            self.admitted = sent == [part.encode() for part in self.server.credentials]
            # Repeating the password shows whether the client keeps it out of its own messages.
            refusal = _AUTHENTICATION_FAILED.to_bytes(2) + _string(b"Authentication failed: " + sent[1])
            return number + (b"\0\0" + _string(b"") if self.admitted else refusal) + bytes(4)
        if api != _API_VERSIONS and not self.admitted:
            return None
        self.broker.sendall(_framed(request))
        response = _receive(self.responses)
        if api == _API_VERSIONS:
            return _offering_sasl(response, flexible=int.from_bytes(request[2:4]) >= 3)
        # The broker names its own port, and the client must keep coming here.
        host = b"127.0.0.1"
        return response.replace(
            host + self.server.broker_port.to_bytes(4), host + self.server.port.to_bytes(4)
        )


def _offering_sasl(response, flexible):
    if response[4:6] != b"\0\0":  # the client will ask again in an older version
        return response
    end, tags = (7, b"\0") if flexible else (10, b"")
    count = (int.from_bytes(response[6:end]) + 2).to_bytes(end - 6)
    added = struct.pack(">hhh", _HANDSHAKE, 0, 1) + tags + struct.pack(">hhh", _AUTHENTICATE, 0, 0) + tags
    return response[:6] + count + added + response[end:]
