"""Real nodes in processes of their own, and a client on the same private DDS domain."""

import signal
from contextlib import contextmanager
from pathlib import Path

from ladi_ros.ros.client import Client
from ladi_ros.ros.processes import Processes
from ladi_ros.ros.roll_call import Responder


class Graph(Client):
    """A Client with `processes`. Any wait ends at once if a node has crashed."""

    def __init__(self, processes):
        super().__init__(processes.namespace, processes.domain, processes.check)
        self.processes = processes
        self.start, self.kill, self.restart = processes.start, processes.kill, processes.restart

    def listen(self, *args, **options):
        received = super().listen(*args, **options)
        self.connect()
        return received

    def publisher(self, *args, **options):
        publisher = super().publisher(*args, **options)
        self.connect()
        return publisher

    def destroy(self, publisher):
        """In the spinning thread, which dies if a publisher vanishes under it."""
        self.result(self._executor.create_task(self.node.destroy_publisher, publisher))

    def connect(self):
        """Until we and every running node reach each other: that we see a node does not mean that it sees us."""
        running = [name for name, node in self.processes.nodes.items() if node.process.poll() is None]
        self.wait_for_nodes(running)
        self.wait_for_nodes(reversed(running))

    @contextmanager
    def hanging(self, name):
        """The node is frozen, and we answer the roll for it: as if it hung just after a goal began."""
        process, stand_in = self.processes.nodes[name].process, Responder(self.node, name)
        process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            stand_in._name = ""
            process.send_signal(signal.SIGCONT)

    def refusal(self, name, parameters=None, files=()):
        """What a node prints when it will not start."""
        node = self.start(name, parameters, files)
        status = node.process.wait(60)
        del self.processes.nodes[name]
        assert status == 1, node.output()
        return node.output()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@contextmanager
def running_graph(folder, namespace=""):
    with Processes(folder, namespace) as processes:
        try:
            with Graph(processes) as graph:
                yield graph
        finally:
            processes.stop()
            for node in processes.nodes.values():
                print(f"--- {node.name}\n{node.output()}")
        processes.check()
