"""Which lines count as installing TensorFlow 1."""

import pytest

from migrate_tfdata.requirements.pins import pins_in_command, pins_in_file


@pytest.mark.parametrize(
    ("name", "line", "pin"),
    [
        ("requirements.txt", "tensorflow==1.15.5  # why", "tensorflow==1.15.5"),
        ("requirements.txt", "TensorFlow_GPU >= 1.12, < 2.0; os_name=='nt'", "TensorFlow_GPU >= 1.12, < 2.0"),
        ("requirements.txt", "tensorflow[and-cuda]~=1.14 \\", "tensorflow[and-cuda]~=1.14"),
        ("requirements.txt", "tensorflow (==1.*)", "tensorflow (==1.*)"),
        ("requirements.txt", "tensorflow<2.0.0a0", "tensorflow<2.0.0a0"),
        ("requirements.txt", "tensorflow=1.14.0=h0d30ee6_0", "tensorflow=1.14.0"),
        ("requirements.txt", "./wheels/tensorflow-1.8.0-py3-none-any.whl", "tensorflow-1.8.0"),
        ("setup.py", "setup(install_requires=['six', 'tensorflow<2'])", "tensorflow<2"),
        ("setup.cfg", "install_requires = tensorflow==1.15", "tensorflow==1.15"),
        ("setup.cfg", "    tensorflow-cpu<=1.15", "tensorflow-cpu<=1.15"),
        ("pyproject.toml", 'dependencies = ["tensorflow>=1.13,<2"]', "tensorflow>=1.13,<2"),
        ("pyproject.toml", 'tensorflow = "^1.15"', 'tensorflow = "^1.15"'),
        ("pyproject.toml", 'tensorflow = {version = "1.15"}', 'tensorflow = {version = "1.15"}'),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_pin_in_a_file(tmp_path, name, line, pin, encoding):
    (tmp_path / name).write_bytes(f"numpy<2\r\n{line}\r\n".encode(encoding))
    assert [found[:3] for found in pins_in_file(tmp_path / name)] == [(2, line.index(pin) + 1, pin)]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("requirements.txt", "tensorflow"),
        ("requirements.txt", "tensorflow>=1.15"),
        ("requirements.txt", "tensorflow<=2"),
        ("requirements.txt", "tensorflow>2.1,<2.2"),
        ("requirements.txt", "tensorflow==2.0.0b1"),
        ("requirements.txt", "tensorflow==2.*"),
        ("requirements.txt", "tensorflow==1.x.y"),
        ("requirements.txt", "# tensorflow==1.15"),
        ("requirements.txt", "tensorflow-datasets==1.3"),
        ("requirements.txt", "mesh-tensorflow==0.1"),
        ("setup.py", "description = 'Once needed tensorflow<2'"),
        ("pyproject.toml", 'tensorflow = "^1.15 || ^2.1"'),
        ("pyproject.toml", 'tensorflow = "*"'),
    ],
)
def test_other_lines_are_not_pins(tmp_path, name, line):
    (tmp_path / name).write_text(line)
    assert list(pins_in_file(tmp_path / name)) == []


@pytest.mark.parametrize(
    ("command", "pins"),
    [
        ("%tensorflow_version 1.x", [(5, 1, "%tensorflow_version 1.x")]),
        ("!pip3 install -q tensorflow-gpu==1.15 six", [(5, 18, "tensorflow-gpu==1.15")]),
        ("%pip install six \\\n 'tensorflow<2'", [(6, 3, "tensorflow<2")]),
        ("!{sys.executable} -m pip install tensorflow~=1.4", [(5, 34, "tensorflow~=1.4")]),
        ("%conda install -y anaconda::tensorflow=1.14", [(5, 29, "tensorflow=1.14")]),
        ("!pip uninstall -y tensorflow==1.15 && pip install tensorflow==2.16", []),
        ("!pip install six  # tensorflow==1.15", []),
        ("!echo tensorflow==1.15", []),
        ("%tensorflow_version 2.x", []),
    ],
)
def test_pins_in_a_command(command, pins):
    assert [pin[:3] for pin in pins_in_command(command, 5)] == pins
