"""Containers without an engine: each has its own network, mount and process namespaces."""

import os
import signal
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

from shell import WORK, run

HUB = "10.77.0.1"


class Network(ExitStack):
    """A bridge and a name server, in a namespace that has no way out."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.containers = folder, []
        self.hub = self.namespace("hub")
        self.ip(
            self.hub,
            "link add bridge0 type bridge",
            f"addr add {HUB}/24 dev bridge0",
            "link set bridge0 up",
        )
        self.hosts = folder / "hosts"
        self.hosts.write_text(f"{HUB} kubernetes.default.svc\n")
        (folder / "resolv.conf").write_text(f"nameserver {HUB}\n")
        options = [
            "--conf-file=",
            "--no-resolv",
            "--no-hosts",
            "--local=/#/",
            f"--addn-hosts={self.hosts}",
        ]
        self.dns = self.spawn("dnsmasq", "--no-daemon", *options)

    def namespace(self, label):
        name = f"empower-{os.getpid()}-{label}"
        run("ip", "netns", "add", name)
        self.callback(run, "ip", "netns", "delete", name)
        self.callback(signal_all, name, signal.SIGKILL)
        self.ip(name, "link set lo up")
        return name

    def ip(self, namespace, *commands):
        run("ip", "-n", namespace, "-batch", "-", input="\n".join(commands) + "\n")

    def run(self, *command, **options):
        return run("ip", "netns", "exec", self.hub, *command, **options)

    def spawn(self, *command):
        with (self.folder / f"{command[0]}.log").open("w") as log:
            return subprocess.Popen(
                ["ip", "netns", "exec", self.hub, *map(str, command)], stdout=log, stderr=log
            )

    def attach(self, name):
        """A new host, whose address is added to the name's."""
        number = len(self.containers) + 2
        namespace, address = self.namespace(number), f"10.77.0.{number}"
        self.ip(
            self.hub,
            f"link add port{number} type veth peer eth0 netns {namespace}",
            f"link set port{number} master bridge0 up",
        )
        self.ip(namespace, f"addr add {address}/24 dev eth0", "link set eth0 up")
        with self.hosts.open("a") as hosts:
            hosts.write(f"{address} {name}\n")
        self.dns.send_signal(signal.SIGHUP)
        return namespace, address


def signal_all(namespace, number):
    for pid in run("ip", "netns", "pids", namespace).split():
        with suppress(ProcessLookupError):
            os.kill(int(pid), number)


class Container:
    """The image's files, read-only, with `mounts` of (source, target, writable)."""

    def __init__(self, network, image, name, mounts, user="10001", groups="10001"):
        self.name = name
        self.root, self.config = image
        self.namespace, self.address = network.attach(name)
        network.containers.append(self)
        self.log = network.folder / f"{name}-{self.address}.log"
        self.mounts = [*mounts, (network.folder / "resolv.conf", "/etc/resolv.conf", False)]
        if name == "prometheus":  # Debian's, in place of its image.
            self.mounts.append(
                (WORK / "prometheus/usr/bin/prometheus", "/usr/bin/prometheus", False)
            )
        self.user = [f"--reuid={user}", f"--regid={user}", f"--groups={groups}"]
        self.environment = dict(entry.split("=", 1) for entry in self.config["Env"])

    def command(self, arguments):
        mounts = []
        for source, target, writable in self.mounts:
            mounts += [
                "--dir",
                Path(target).parent,
                "--bind" if writable else "--ro-bind",
                source,
                target,
            ]
        files = ["--overlay-src", self.root, "--tmp-overlay", "/", *mounts]
        files += ["--proc", "/proc", "--dev", "/dev", "--remount-ro", "/"]
        process = ["--chdir", self.config["WorkingDir"], "--unshare-pid", "--as-pid-1"]
        process += ["--cap-add", "ALL", "--clearenv"]
        for pair in self.environment.items():
            process += ["--setenv", *pair]
        user = ["setpriv", *self.user, "--inh-caps=-all", "--no-new-privs"]
        words = ["ip", "netns", "exec", self.namespace, "bwrap", *files, *process, *user]
        return list(map(str, [*words, *arguments]))

    def start(self, arguments):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command(arguments), stdout=log, stderr=log)
        return self

    def succeeds(self, *arguments):
        return subprocess.run(self.command(arguments), capture_output=True).returncode == 0

    def ends_well(self, seconds=400):
        assert self.process.wait(seconds) == 0, self.log.read_text()

    def stop(self):
        """Sends SIGTERM to its process 1, as an engine does."""
        pid = self.process.pid
        os.kill(int(Path(f"/proc/{pid}/task/{pid}/children").read_text()), signal.SIGTERM)
        self.ends_well(10)


def volume(folder, owner=10001, mode=0o755):
    if not folder.exists():
        folder.mkdir(parents=True)
        os.chown(folder, owner, owner)
        folder.chmod(mode)
    return folder
