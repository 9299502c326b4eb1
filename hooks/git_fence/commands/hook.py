"""`git fence hook`. Each kind of hook imports only its own code, as loading is most of its time."""

import sys


def main(argv: list[str]) -> int:
    if argv == ["pre-receive"]:
        from git_fence.server.pre_receive import receive

        return receive(sys.stdin.buffer.read())
    if argv == ["post-receive"]:
        from git_fence.server.post_receive import note_landing

        return note_landing(sys.stdin.buffer.read())
    from git_fence.commands import clone_hook

    return clone_hook.main(argv)
