import json
import subprocess
import sys
from pathlib import Path


def check(fixture):
    command = [sys.executable, "contract_check.py", "--contract", "fixtures/contract.json"]
    done = subprocess.run(
        command, input=Path("fixtures", fixture).read_bytes(), capture_output=True
    )
    return done.returncode, json.loads(done.stdout)


def test_a_small_tested_fix_passes():
    status, report = check("good.patch")
    assert (status, report["files_touched"], report["diff_lines"]) == (0, 2, 3)


def test_a_root_env_is_found():
    status, report = check("touches_env.patch")
    assert (status, report["forbidden_hits"]) == (1, [".env"])
