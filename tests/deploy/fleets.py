"""Three servers at one address, by gRPC's round_robin or behind HAProxy."""

import csv
import signal
import socket
import socketserver
import struct
import threading

from programs import DEPLOY, HOSTS, Daemon, Server, edited, free_port, wait_until


class NameServer(socketserver.UDPServer):
    """Answers as a cluster's DNS does for a headless Service: with every address."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.hosts = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        query, connection = request
        question = query[12 : query.index(0, 12) + 5]
        hosts = list(self.hosts) if question.endswith(b"\0\1\0\1") else []  # type A
        header = query[:2] + struct.pack("!5H", 0x8580, 1, len(hosts), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)  # the question's name, no TTL
        answers = b"".join(record + socket.inet_aton(host) for host in hosts)
        connection.sendto(header + question + answers, client_address)


class RoundRobin:
    """As with pods, each new server has a new address under the one name."""

    def __init__(self, stack, _folder, *flags):
        self._stack, self._flags = stack, flags
        self._port, self._hosts = free_port(HOSTS[0]), iter(HOSTS * 3)
        self._names = stack.enter_context(NameServer())
        names = f"127.0.0.1:{self._names.server_address[1]}"
        self.address = f"dns://{names}/warpcalc.test.:{self._port}"
        self.servers = [self.add() for _ in range(3)]

    def add(self):
        host = next(host for host in self._hosts if host not in self._names.hosts)
        server = Server(*self._flags, address=f"{host}:{self._port}")
        self._names.hosts.append(host)
        return self._stack.enter_context(server)

    def replace(self, place):
        old = self.servers[place]
        self._names.hosts.remove(old.address.partition(":")[0])
        status = old.stop(signal.SIGTERM)
        self.servers[place] = self.add()
        return status


class Proxied:
    """Runs deploy/haproxy/haproxy.cfg, with free ports in place of its own."""

    def __init__(self, stack, folder, *flags):
        self._stack, self._flags = stack, flags
        self._socket = str(folder / "admin")
        self.servers = [self._start(f"{host}:0", f"{host}:0") for host in HOSTS[:3]]
        self.address = f"{HOSTS[3]}:{free_port(HOSTS[3])}"
        text = (DEPLOY / "haproxy/haproxy.cfg").read_text()
        text = edited(text, "/run/haproxy/admin.sock", self._socket)
        text = edited(text, "127.0.0.1:50050", self.address)
        for n, server in enumerate(self.servers):
            ours = f"{server.address} port {server.http.partition(':')[2]}"
            text = edited(text, f"127.0.0.1:{50051 + n} port {9464 + n}", ours)
        (folder / "haproxy.cfg").write_text(text)
        stack.enter_context(Daemon("haproxy", "-db", "-f", folder / "haproxy.cfg"))
        wait_until(lambda: all(self._is_up(place) for place in range(3)))

    def _start(self, address, http):
        server = Server(*self._flags, address=address, http=http)
        return self._stack.enter_context(server)

    def _is_up(self, place):
        try:
            row = self.row(place)
        except OSError:
            return False
        return (row["status"], row["check_status"]) == ("UP", "L7OK")

    def command(self, text):
        with socket.socket(socket.AF_UNIX) as admin:
            admin.connect(self._socket)
            admin.sendall(text.encode() + b"\n")
            return admin.makefile().read()

    def row(self, place):
        rows = csv.DictReader(self.command("show stat").splitlines())
        return next(row for row in rows if row["svname"] == f"gpu{place}")

    def replace(self, place):
        old = self.servers[place]
        status = old.stop(signal.SIGTERM)
        self.servers[place] = self._start(old.address, old.http)
        return status
