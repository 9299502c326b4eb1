"""The first program inside the sandbox: drop root, set the caps, then become the command.

Run as a script before every job, so it imports only what Python has loaded already.
"""

import os
import sys


def copy_tree(source: str, target: str, keep_times: bool = False) -> None:
    """Copy a folder's contents, around whatever is in the target already.

    A build cache must keep its times, and the source must be newer than they are.
    """
    for entry in os.scandir(source):
        path = os.path.join(target, entry.name)
        if os.path.exists(path):  # mounted read-only
            continue
        if entry.is_symlink():  # to an installed dependency; a submission's links never get here
            os.symlink(os.readlink(entry), path)
        elif entry.is_dir():
            os.mkdir(path)
            copy_tree(entry.path, path, keep_times)
        else:
            with open(entry.path, "rb") as original, open(path, "wb") as copy:
                copy.write(original.read())
            os.chmod(path, entry.stat().st_mode)
            if keep_times:
                os.utime(path, ns=(entry.stat().st_atime_ns, entry.stat().st_mtime_ns))


def main(
    ready_fd: str, user: str, caps: str, source: str, cache: str, cache_copy: str, *command: str
) -> None:
    import resource  # Unix only

    if user:  # no process cap binds root
        os.setgroups([])
        os.setgid(int(user))
        os.setuid(int(user))
    copy_tree(source, ".")
    if cache:
        copy_tree(cache, cache_copy, keep_times=True)
    for setting in caps.split():
        name, _, value = setting.partition("=")
        kind = getattr(resource, f"RLIMIT_{name.upper()}")
        cap = int(value)
        _, ceiling = resource.getrlimit(kind)
        if ceiling == resource.RLIM_INFINITY or cap <= ceiling:
            resource.setrlimit(kind, (cap, cap))
    # bwrap's own failure exits 1, like a failing test. This byte tells them apart.
    os.write(int(ready_fd), b"1")
    os.close(int(ready_fd))
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(127)


if __name__ == "__main__":
    main(*sys.argv[1:])
