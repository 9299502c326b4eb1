from git_fence.cli import run

run()
