import pytest

from ladi_ros.cli.main import main
from ladi_ros.console.access import Access, read_password
from ladi_ros.errors import LadiError, UsageError


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7"])
def test_listening_wider_needs_a_password(host):
    with pytest.raises(UsageError, match="--password-file"):
        Access(host)
    assert "secret" not in repr(Access(host, password="long secret"))


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--host", ""], 2, "IP address"),
        (["--port", "70000"], 2, "from 0 to 65535"),
        (["--namespace", "cell 3"], 2, "not a ROS namespace"),
        (["--password-file", "no-such-file"], 1, "no-such-file"),
        (["--certificate", __file__], 1, "not a PEM file"),
    ],
)
def test_wrong_options_get_one_line(words, status, cause, capsys):
    assert main(["console", *words]) == status
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_taken_port_is_named():
    with Access(port=0).listen() as taken, pytest.raises(LadiError, match=r"127\.0\.0\.1, port \d+: .* in use"):
        Access(port=taken.getsockname()[1]).listen()


@pytest.mark.parametrize("content", [b"", b"short\n", b"first line\nsecond line\n", "long secret".encode("utf-16")])
def test_a_doubtful_password_file_is_refused(content, tmp_path):
    (file := tmp_path / "password").write_bytes(content)
    with pytest.raises(LadiError, match="UTF-8"):
        read_password(file)
