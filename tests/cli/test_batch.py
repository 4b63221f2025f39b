"""`camon batch`: job files, skipping, and what happens when a process dies."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import bpy
import psutil
import pytest
from support import scenes

from camon_addon.cli.batch import digests
from camon_addon.cli.batch.plan import read_plan
from camon_addon.cli.main import main

CAMON = Path(sys.executable).with_name("camon")
SOLVE = {"command": "solve", "file": "a.blend", "subject": "Hero", "out": "out/{name}.blend"}
CHECK = {"command": "check", "file": "a.blend"}
# While the file `hold` exists, the job names its process in `held` and waits.
HOLD = """
import os, pathlib, time
folder = pathlib.Path({folder!r})
if (folder / "hold").exists():
    (folder / "pid").write_text(str(os.getpid()))
    (folder / "pid").rename(folder / "held")
    while (folder / "hold").exists():
        time.sleep(0.05)
"""


def write_jobs(*jobs):
    tables = ("\n".join(["[[job]]", *(f"{key} = {json.dumps(value)}" for key, value in job.items())]) for job in jobs)
    Path("jobs.toml").write_text("\n".join(tables), encoding="utf-8")
    return Path("jobs.toml")


def save(name, script=None):
    if script:
        text = bpy.data.texts.get("script.py") or bpy.data.texts.new("script.py")
        text.from_string(script)
        text.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()), copy=True)


def interrupt(*_):
    raise KeyboardInterrupt


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def held_process():
    wait_for(Path("held").exists)
    return psutil.Process(int(Path("held").read_text()))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def hear_ctrl_c():
    """A shell's background job ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def started(*flags):
    command = [CAMON, "batch", "jobs.toml", *flags]
    with subprocess.Popen(
        command, preexec_fn=hear_ctrl_c, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as parent:
        try:
            yield parent
        finally:
            parent.kill()
            Path("hold").unlink(missing_ok=True)


@pytest.fixture
def names(tmp_path, monkeypatch):
    """Planning opens no input."""
    folder = tmp_path / "café [1]"
    for name in ("a.blend", "b.blend", "deep/er/a.blend", ".hidden.blend"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def stage(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenes.stage()
    scene.frame_end = 5


@pytest.fixture
def batch(capsys):
    def run(*flags):
        status = main(["batch", "jobs.toml", *flags])
        return status, "".join(capsys.readouterr())

    return run


def test_patterns_start_at_the_job_file_and_see_what_earlier_jobs_will_write(names, monkeypatch):
    first = SOLVE | {"file": "**/*.blend", "out": "out/{folder}/{name}.blend", "view": [-45, 10], "frames": [-5, 9]}
    write_jobs(CHECK | {"file": "out/b.blend"}, first, CHECK | {"file": "out\\**\\a.*"})
    monkeypatch.chdir(names / "deep")
    plan = read_plan(Path("../jobs.toml"))
    labels = {job.label: writer and writer.label for job, writer in plan.items()}
    assert labels == {
        "check out/b.blend": "solve b.blend",
        **dict.fromkeys(["solve a.blend", "solve b.blend", "solve deep/er/a.blend"]),
        "check out/a.blend": "solve a.blend",
        "check out/deep/er/a.blend": "solve deep/er/a.blend",
    }
    flags = ("--frames=-5-9", "--subject=Hero", "--view=-45,10", f"--out={names / 'out/a.blend'}")
    assert list(plan)[1].arguments == ("solve", str(names / "a.blend"), *flags)
    for output in (output for job in plan for output in job.outputs):
        output.parent.mkdir(parents=True, exist_ok=True)
        output.touch()
    assert read_plan(Path("../jobs.toml")) == plan  # no pattern feeds on the results


def test_a_file_from_windows_reads_the_same(names):
    plan = read_plan(path := write_jobs(SOLVE, CHECK))
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_plan(path) == plan


@pytest.mark.parametrize(
    ("jobs", "message"),
    [
        (b"", "no list of jobs"),
        (b"[job]\ncommand = 'solve'", "double brackets"),
        (b"[[jobs]]", "'jobs' outside a job"),
        (b"[[job]]\n\nfile = a.blend", "line 3"),
        (b"[[job]]\nfile = 'caf\xe9'", "line 2: the text is not UTF-8"),
        (b"job = " + b"[" * 5000, "nested too deeply"),
        (b"[[job]]\ncommand = 0x" + b"f" * 5000, "must be text"),
        ([{"file": "a.blend"}], "'command' is missing"),
        (
            [CHECK, CHECK | {"command": "slove"}],
            "job 2: There is no command for jobs named 'slove'. Did you mean 'solve'",
        ),
        ([CHECK | {"command": "batch"}], "no command for jobs"),
        ([SOLVE | {"subjcet": "Hero"}], "Did you mean 'subject'"),
        ([SOLVE | {"overwrite": True}], "no key of solve named 'overwrite'"),
        ([CHECK | {"command": "solve"}], "'out' is missing"),
        ([SOLVE | {"size": "big"}], "'size' must be a number"),
        ([SOLVE | {"seed": True}], "'seed' must be a whole number, but is true"),
        ([SOLVE | {"run_scripts": "false"}], "must be true or false"),
        ([SOLVE | {"subject": []}], "'subject' must be text"),
        ([SOLVE | {"frames": "all"}], "In frames: 'all' is not a range"),
        ([SOLVE | {"at": [1]}], "two numbers"),
        ([SOLVE | {"file": "shots\new.blend"}], "Write paths with /"),
        ([SOLVE | {"out": "{nmae}.blend"}], "Did you mean 'name'"),
        ([SOLVE | {"out": "out/*.blend"}], "Write {name}"),
        ([SOLVE | {"file": "*.blnd"}], "No file matches '*.blnd'"),
        ([SOLVE | {"file": "c.blend"}], "no job writes it"),
        ([SOLVE | {"file": "x" * 300}], "There is no file" if sys.platform == "win32" else "too long"),
        ([SOLVE | {"file": "**/a.blend"}], "Both 'solve a.blend' of job 1 and 'solve deep/er/a.blend'"),
        ([SOLVE, SOLVE | {"out": "out/../OUT/A.blend"}], "job 2: Both"),
        ([{"command": "bake", "file": "*.blend", "object": "Tree", "out": "atlas"}], "Tree.impostor.json"),
        ([SOLVE | {"out": "./{name}.blend"}], "overwrite its input 'a.blend'"),
        ([SOLVE | {"report": "jobs.toml"}], "overwrite the job file"),
        ([SOLVE, SOLVE | {"file": "out/a.blend", "out": "a.blend"}], "from which its own input is made"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_job_file_gets_one_line_and_nothing_runs(names, batch, jobs, message):
    Path("jobs.toml").write_bytes(jobs) if isinstance(jobs, bytes) else write_jobs(*jobs)
    before = sorted(names.rglob("*"))
    status, text = batch()
    assert (status, len(text.splitlines()), sorted(names.rglob("*"))) == (1, 1, before)
    assert "'jobs.toml'" in text and message in text


def test_a_missing_dask_is_named(names, batch, monkeypatch):
    write_jobs(CHECK)
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "camon_addon.cli.batch.cluster", raising=False)
    status, text = batch("--scheduler", "none")
    assert status == 1 and 'pip install ".[cluster]"' in text


def test_a_crash_costs_one_job_and_a_finished_one_is_skipped(stage, batch, tmp_path):
    save("a.blend", "import os; os._exit(9)")
    crash = SOLVE | {"out": "never.blend", "run_scripts": True}
    write_jobs(CHECK | {"file": "never.blend"}, crash, SOLVE | {"report": "r.json"})
    status, text = batch("--jobs", "2")
    assert status == 1 and "ended with status 9" in text and "1 done, 0 up to date, 1 failed, 1 not run" in text
    assert json.loads(Path("r.json").read_text())["visibility"] == pytest.approx(1)
    os.utime("a.blend")
    assert "0 done, 1 up to date, 1 failed, 1 not run" in batch()[1]


@pytest.mark.slow
def test_a_job_runs_again_when_anything_that_it_used_has_changed(stage, batch, tmp_path, monkeypatch):
    library = {bpy.data.meshes.new("Rock")}
    bpy.data.libraries.write(str(tmp_path / "library.blend"), library, fake_user=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.meshes = ["Rock"]
    scenes.add_object("Rock", linked.meshes[0])
    for name, source in (("absent.png", "FILE"), ("tile.<UDIM>.png", "TILED")):
        image = bpy.data.images.new(name, 1, 1, tiled=source == "TILED")
        image.source, image.filepath_raw, image.use_fake_user = source, str(tmp_path / name), True
    Path("tile.1002.png").write_text("first")
    save("a.blend")
    write_jobs(SOLVE)
    assert "1 done" in batch()[1]
    (receipt,) = Path(".jobs.toml.camon").glob("*.json")
    kept = receipt.read_bytes()

    def is_skipped(*flags):
        """A job that starts is stopped at once, as by Ctrl+C."""
        with monkeypatch.context() as patch:
            patch.setattr("camon_addon.core.child_processes.run", interrupt)
            status, text = batch(*flags)
        assert (status, "1 up to date" in text) in ((0, True), (130, False))
        return status == 0

    for name in ("a.blend", "library.blend", "absent.png", "tile.1002.png", "out/a.blend"):
        assert is_skipped()
        path, earlier = Path(name), Path(name).read_bytes() if Path(name).exists() else None
        path.write_bytes(b"?" + (earlier or b"")[1:])
        assert not is_skipped(), name
        path.unlink() if earlier is None else path.write_bytes(earlier)
        assert not is_skipped(), "a job that was stopped has no receipt"
        receipt.write_bytes(kept)
    write_jobs(SOLVE | {"seed": 1})
    assert not is_skipped()
    write_jobs(SOLVE)
    assert is_skipped() and not is_skipped("--force")
    receipt.write_bytes(kept[:50])
    assert not is_skipped()
    receipt.write_bytes(kept)
    monkeypatch.setattr(digests, "_of_camon", lambda: "another version")
    assert not is_skipped()


@pytest.mark.slow
def test_a_bake_is_skipped_until_its_material_changes(tmp_path, batch, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rock.obj").write_text("mtllib paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nusemtl A\nf 1 2 3\nf 1 2 4\n")
    Path("paint.mtl").write_text("newmtl A\nKd 1 0 0\n")
    write_jobs({"command": "bake", "file": "*.obj", "views": 2, "cell": 16, "out": "atlas"})
    assert "1 done" in batch()[1] and Path("atlas/rock_albedo.png").is_file()
    assert "1 up to date" in batch()[1]
    Path("paint.mtl").write_text("newmtl A\nKd 0 1 0\n")
    monkeypatch.setattr("camon_addon.core.child_processes.run", interrupt)
    assert batch()[0] == 130


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX's signals")
@pytest.mark.parametrize("end", ["SIGINT", "SIGKILL"])
def test_no_job_outlives_the_batch(stage, tmp_path, end):
    save("a.blend", HOLD.format(folder=str(tmp_path)))
    write_jobs(SOLVE | {"run_scripts": True})
    Path("hold").touch()
    with started() as parent:
        job = held_process()
        parent.send_signal(signal.Signals[end])
        text = parent.communicate(timeout=120)[0]
        if end == "SIGINT":
            assert parent.returncode == 130 and "1 not run" in text and has_ended(job)
        wait_for(lambda: has_ended(job))
    assert not Path("out").exists() and not list(Path(".jobs.toml.camon").glob("*.json"))


@pytest.mark.slow
@pytest.mark.long
def test_a_cluster_survives_a_killed_worker_and_stops_for_a_killed_batch(stage, batch, tmp_path):
    from distributed import LocalCluster

    save("a.blend", HOLD.format(folder=str(tmp_path)))
    write_jobs(SOLVE | {"run_scripts": True})
    Path("hold").touch()
    # Without a dashboard, the scheduler still serves its health on a port.
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **local) as cluster:
        flags = ("--scheduler", cluster.scheduler_address)
        with started(*flags) as parent:
            job = held_process()
            parent.kill()
            wait_for(lambda: has_ended(job))
        Path("held").rename("hold")
        with started(*flags) as parent:
            job = held_process()
            (worker,) = (nanny.pid for nanny in cluster.workers.values() if nanny.pid == job.ppid())
            psutil.Process(worker).kill()
            wait_for(lambda: has_ended(job))
            Path("hold").unlink()
            text = parent.communicate(timeout=240)[0]
        assert parent.returncode == 0 and "1 done" in text, text
    assert Path("out/a.blend").is_file() and "1 up to date" in batch()[1]


@pytest.mark.slow
def test_the_scheduler_needs_no_camon(stage, batch, tmp_path):
    save("a.blend")
    write_jobs(SOLVE)
    Path("no_camon.py").write_text("import sys; sys.modules['camon_addon'] = None")
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--scheduler-file=cluster.json"]
    with ExitStack() as stop:
        for program in (["scheduler", "--port=0", "--preload=no_camon.py"], ["worker", "--no-nanny"]):
            process = stop.enter_context(subprocess.Popen([sys.executable, "-m", "dask", *program, *local]))
            stop.callback(process.kill)
        wait_for(lambda: Path("cluster.json").exists() and Path("cluster.json").read_text().endswith("}"))
        status, text = batch("--scheduler", json.loads(Path("cluster.json").read_text())["address"])
    assert status == 0 and Path("out/a.blend").is_file(), text


@pytest.mark.slow
def test_a_job_that_writes_through_a_link_is_up_to_date_afterwards(stage, batch):
    save("a.blend")
    Path("real.json").write_text("{}")
    Path("link.json").symlink_to("real.json")
    write_jobs(SOLVE | {"report": "link.json"})
    assert "1 done" in batch()[1] and "visibility" in Path("real.json").read_text()
    assert "1 up to date" in batch()[1]


def test_a_scheduler_that_does_not_answer_is_named(names, batch, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("camon_addon.cli.batch.cluster.CONNECT_SECONDS", 0.3)
    write_jobs(CHECK)
    with socket.socket() as released:
        released.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{released.getsockname()[1]}"
    status, text = batch("--scheduler", address)
    assert status == 1 and f"No Dask scheduler answers at '{address}'" in text
