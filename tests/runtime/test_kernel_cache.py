"""The cache of compiled kernels never gives an old or a broken one."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(bool(os.environ.get("NUMBA_DISABLE_JIT")), reason="needs the JIT"),
]
SOAP = "import skfrank; print(skfrank.soap([[1], [2], [3], [4]], [0, 0, 1, 1]).round(2))"
MULTISURF = """
import skfrank
X = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
print(skfrank.__file__, skfrank.multisurf(X, [a ^ b for a, b, c in X]).tolist())
"""


def python(*arguments, cwd=None, **variables):
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, env=env | variables, cwd=cwd, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done


def test_after_a_pip_upgrade_the_new_kernels_run(tmp_path):
    pytest.importorskip("hatchling")
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    shutil.copytree(
        ROOT / "skfrank", source / "skfrank", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    # An environment of its own, which borrows this one's libraries and pip.
    python("-m", "venv", "--without-pip", prefix)
    (site,) = prefix.glob("**/site-packages")
    (site / "libraries.pth").write_text(
        "\n".join(path for path in sys.path if path.endswith("-packages"))
    )
    inside = shutil.which(
        "python", path=os.pathsep.join([str(prefix / "bin"), str(prefix / "Scripts")])
    )

    # The version stands outside the package here, so that no other source file differs.
    edit(source / "pyproject.toml", 'path = "skfrank/_base/__init__.py"', 'path = "version.py"')

    def install_and_run(version):
        (source / "version.py").write_text(f'__version__ = "{version}"')
        python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / version, cwd=source)
        (wheel,) = (tmp_path / version).glob("*.whl")
        pip = [
            "-m",
            "pip",
            "install",
            "--upgrade",
            "--no-deps",
            "--no-index",
            "--no-compile",
            wheel,
        ]
        env = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "PYTHONPATH")}
        subprocess.run([inside, *pip], env=env, cwd=tmp_path, check=True, capture_output=True)
        said = subprocess.check_output([inside, "-c", MULTISURF], env=env, cwd=tmp_path, text=True)
        assert said.startswith(str(site))
        return said.partition("__init__.py ")[2].strip()

    assert install_and_run("98") == "[0.5, 0.5, -1.0]"
    assert list(site.glob("skfrank/**/*.nbc"))
    # The new release changes only a helper, so that no row is near any other.
    edit(
        source / "skfrank" / "_scores" / "relief" / "diffs.py",
        "apart = absolute(a - b)",
        "apart = absolute(a - a)",
    )
    assert install_and_run("99") == "[0.0, 0.0, 0.0]"


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_compiling_is_announced_once_and_done_again_only_after_damage(tmp_path):
    def run():
        done = python("-c", SOAP, NUMBA_CACHE_DIR=str(tmp_path))
        assert done.stdout == "[0.67]\n"
        return done.stderr

    assert run().count("compiling") == 1
    for suffix in ("nbi", "nbc"):
        empty, short = sorted(tmp_path.rglob(f"*.{suffix}"))  # of SOAP's two kernels
        os.truncate(empty, 0)
        os.truncate(short, short.stat().st_size // 2)
        assert run().count("compiling") == 1
    assert run() == ""


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_cache_that_cannot_be_written(tmp_path):
    full_disk = (
        "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    )
    assert python("-B", "-c", full_disk + SOAP, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "[0.67]\n"
    assert not list(tmp_path.rglob("*.nbc"))


def test_a_kernel_is_stamped_with_all_that_it_imports(tmp_path):
    shutil.copytree(
        ROOT / "skfrank", tmp_path / "skfrank", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = (
        "from pathlib import Path; from skfrank._runtime.sources import source_digest; "
        "print(source_digest(Path('skfrank/_models/c45/walk.py').resolve()))"
    )
    stamps = [python("-c", code, cwd=tmp_path).stdout]
    for module in (
        "_models/c45/bits.py",
        "_models/c45/records.py",
        "_base/__init__.py",
        "_cli/console.py",
    ):
        with (tmp_path / "skfrank" / module).open("a") as file:
            file.write("# changed\n")
        stamps.append(python("-c", code, cwd=tmp_path).stdout)
    assert len(set(stamps[:4])) == 4 and stamps[4] == stamps[3]


@pytest.mark.parametrize(
    "name", ["IndexDataCacheFile", "Cache._load_overload"], ids=["a class", "a method"]
)
def test_a_numba_without_a_private_name(name):
    code = f"from numba.core import caching; del caching.{name}; from skfrank import f_test; "
    done = python("-c", code + "print(f_test([[1], [2], [3], [4]], [0, 0, 1, 1]).round(2))")
    assert done.stdout == "[0.98]\n" and done.stderr.count("cannot cache its kernels") == 1
