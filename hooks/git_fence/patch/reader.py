"""Split a unified diff into one section per file, as a stream.

Inside a hunk, the header's counts say which lines are content, so content that looks like
a header stays content. Lines beyond the counts are counted too: a header that is too low
must not hide them.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from git_fence.errors import FenceError
from git_fence.model import limits
from git_fence.model.change import Status
from git_fence.patch import names
from git_fence.patch.names import NULL

_HUNK = re.compile(
    rb"@@ -\d{1,18}(?:,(?P<old_count>\d{1,18}))? "
    rb"\+(?P<new_start>\d{1,18})(?:,(?P<new_count>\d{1,18}))? @@"
)
_MESSAGE_START = re.compile(rb"From \S+ |commit [0-9a-f]{7}|# HG changeset patch")
_SUBMODULE = re.compile(rb"Submodule (.+) ([0-9a-f]{7,})\.{2,3}([0-9a-f]{7,})(?: \(.*\))?:?$")
_EMPTY_BLOBS = (b"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", b"473a0f4c3be8a93681a267e3b1e9a7dc")
_LONGEST_HEADER = 10 * limits.PATH_BYTES  # two names, each byte escaped, and their stamps
_LINE_OVERHEAD = 8  # so that millions of short lines cannot fill the memory
_MAKE_ONE = "make a patch with: git diff BASE...HEAD, or diff -ruN OLD NEW"
_REFUSED = (
    (rb"diff --cc |diff --combined |@@@", "a combined diff hides what a merge brought in"),
    (rb"Only in .*: ", "`Only in` leaves out a file's content"),
    (rb"Common subdirectories: ", "the folders below were not compared"),
    (rb"(?:Files|Symbolic links) .* differ$|File .* while file ", "this change is not shown"),
    (rb"Index: .* \((?:added|deleted)\)$", "this change is not shown"),
    (rb"\*{15}$|\d+(?:,\d+)?[acd]\d+(?:,\d+)?$", "this diff is not in unified format"),
)
_ANY_REFUSED = re.compile(b"|".join(b"(%s)" % pattern for pattern, _ in _REFUSED))
_LINK_MODES = (b" 120000", b" 160000")  # a symlink and a submodule


@dataclass
class Section:
    """What one stretch of a patch says about one file."""

    path: str = ""
    old_path: str | None = None
    status: Status = "modified"
    added: int = 0
    deleted: int = 0
    size: int = 0  # of the added text or binary data: at most the file's size
    binary: bool = False
    regular: bool = True
    copied: bool = False
    edited: bool = False
    emptied: bool | None = None  # None: no `index` line has said
    adds_text: bool = False
    text: list[bytes] = field(default_factory=list)  # its hunks
    text_dropped: bool = False  # they were too large to keep
    other_name: str | None = None  # the `---` name, if it differs and no header says why


def read_sections(lines: Iterable[bytes]) -> Iterator[Section]:
    return _Reader(lines).sections()


class _Reader:
    def __init__(self, lines: Iterable[bytes]) -> None:
        self._lines = enumerate(lines, 1)
        self._put_back: list[tuple[int, bytes]] = []
        self._number = 0
        self._room = 0  # for the text of the section at hand
        self._prefixes = names.Prefixes()
        self._section: Section | None = None
        self._finished: list[Section] = []
        self._header = ""  # "git" or "svn", until that section's `---` and `+++` lines
        self._git_names = (NULL, NULL)
        self._stamped_absent = (False, False)
        self._in_message = False  # a commit's, between two diffs
        self._in_properties = False  # Subversion's
        self._is_mail = False

    def sections(self) -> Iterator[Section]:
        has_text = has_files = False
        for line in iter(self._next, None):
            has_text = has_text or bool(line.strip())
            self._read_line(line)
            has_files = has_files or self._section is not None
            while self._finished:
                yield self._finished.pop(0)
        if has_text and not has_files:
            raise FenceError("this is not a unified diff: it names no changed file", _MAKE_ONE)
        self._close()
        yield from self._finished

    def _next(self) -> bytes | None:
        """Take the next line. None at the end."""
        numbered = self._put_back.pop() if self._put_back else next(self._lines, None)
        if numbered is None:
            return None
        self._number, line = numbered
        return line

    def _unread(self, line: bytes) -> None:
        """Give back the line that was just taken."""
        self._put_back.append((self._number, line))

    def _read_line(self, raw: bytes) -> None:
        line = raw[:_LONGEST_HEADER].rstrip(b"\r")
        if line.startswith(b"--- ") and self._read_name_pair(line):
            return
        if line.startswith(b"diff --git "):
            self._start_git(line.removeprefix(b"diff --git "))
            return
        if _MESSAGE_START.match(line) or self._is_signature(line):
            self._close()
            self._in_message = True
            self._is_mail = self._is_mail or line.startswith(b"From ")
            return
        self._refuse_hidden_change(line)
        if line.startswith(b"Index: "):
            self._start_svn(line.removeprefix(b"Index: "))
            return
        if self._read_one_line_change(line) or self._in_message:
            return
        if self._section is not None:
            self._read_in_section(self._section, line, raw)
        elif line.startswith((b"@@ -", b"+++ ")):
            raise self._error("these lines belong to no file")

    def _refuse_hidden_change(self, line: bytes) -> None:
        """Refuse a line that stands for a change which the patch does not show."""
        if self._in_message and not line.startswith(b"diff --c"):
            return
        refused = _ANY_REFUSED.match(line.rstrip(b" "))
        if refused and refused.lastindex:
            _, problem = _REFUSED[refused.lastindex - 1]
            raise self._error(problem)

    def _read_in_section(self, section: Section, line: bytes, raw: bytes) -> None:
        if line.startswith(b"Property changes on: ") or self._in_properties:
            self._in_properties = True
            if line == b"Added: svn:special":
                section.regular = False
        elif line.startswith(b"@@"):
            self._read_hunk(section, line)
        elif line.startswith((b"+", b"-")):
            self._count(section, raw)
        elif self._header:
            self._read_extended_header(section, line.rstrip(b" "))

    def _is_signature(self, line: bytes) -> bool:
        """True for the `-- ` that ends the diff in a mail."""
        if not self._is_mail or line.rstrip(b" ") != b"--":
            return False
        if line != b"--":
            return True
        # It has lost its space, so it could also be the removal of a line that holds one dash.
        following = self._next()
        if following is None:
            return True
        self._unread(following)
        return not following.startswith((b"+", b"-", b" ", b"@"))

    def _start(self, header: str, name: bytes) -> Section:
        self._close()
        self._section = Section(names.clean(name))
        self._header = header
        self._stamped_absent = (False, False)
        self._in_message = False
        self._in_properties = False
        self._room = limits.TEXT_FILE_MB * limits.MEGABYTE
        return self._section

    def _close(self) -> None:
        section = self._section
        self._section = None
        self._header = ""
        if section and section.path:
            self._finished.append(section)
        elif section and not self._in_properties:
            raise self._error("the file above has no readable name")

    def _start_git(self, pair: bytes) -> None:
        split = names.split_pair(pair, b" ")
        if not (split and names.shared_path(*split)):  # an editor may have padded the line
            split = names.split_pair(pair.rstrip(b" "), b" ")
        if split is None:
            raise self._error("`diff --git` needs two names")
        self._git_names = split
        _, new_path = self._prefixes.paths(*split)
        self._start("git", new_path)

    def _start_svn(self, name: bytes) -> None:
        following = self._next()
        if following is None:
            return
        if following.startswith(b"====="):
            self._start("svn", name)
        else:
            self._unread(following)

    def _read_name_pair(self, first: bytes) -> bool:
        """Read a `---` line and its `+++` line. False if no `+++` line follows."""
        second = self._next()
        if second is None:
            return False
        if not second.startswith(b"+++ "):
            self._unread(second)
            return False
        old, old_absent = names.split_stamp(first[4:])
        new, new_absent = names.split_stamp(second[4:_LONGEST_HEADER].rstrip(b"\r"))
        if old == new == NULL:
            raise self._error("both names are /dev/null")
        self._section_for(old, new)
        self._header = ""
        self._stamped_absent = (old_absent, new_absent)
        return True

    def _section_for(self, old: bytes, new: bytes) -> Section:
        """Return the section whose header announced these names, or else start one."""
        section = self._section
        if section is None or not self._is_announced(section, old, new):
            if self._header == "svn":
                self._section = None
            section = self._start_unannounced(old, new)
        if old == NULL:
            section.status = "added"
        elif new == NULL:
            section.status = "deleted"
        elif section.status == "modified" and not names.shared_path(old, new):
            old_path, _ = self._prefixes.paths(old, new)
            if names.clean(old_path) != section.path:
                section.other_name = names.clean(old_path)
        return section

    def _start_unannounced(self, old: bytes, new: bytes) -> Section:
        if old.startswith(b"a/") and new.startswith(b"b/") and old[2:] != new[2:]:
            section = self._start("", new[2:])
            section.status = "renamed"
            section.old_path = section.other_name = names.clean(old[2:])
            return section
        old_path, new_path = self._prefixes.paths(old, new)
        if new == NULL:
            return self._start("", old_path)
        return self._start("", new_path)

    def _is_announced(self, section: Section, old: bytes, new: bytes) -> bool:
        name = old if new == NULL else new
        if self._header == "git" and section.status != "renamed" and not section.copied:
            return name in self._git_names
        path = names.clean(name)
        return bool(self._header) and (path == section.path or path.endswith(f"/{section.path}"))

    def _read_one_line_change(self, line: bytes) -> bool:
        """Read a line that tells of a binary file or a submodule. False for any other."""
        line = line.rstrip(b" ")
        submodule = _SUBMODULE.match(line)
        if submodule:
            section = self._start_submodule(*submodule.groups())
        else:
            binary = self._binary_section(line)
            if binary is None:
                return False
            section = binary
            section.binary = True
        section.edited = True
        self._header = ""
        return True

    def _start_submodule(self, name: bytes, old_commit: bytes, new_commit: bytes) -> Section:
        section = self._start("", name)
        section.regular = False
        # A commit of zeros stands for none. Each other counts as one line.
        if old_commit.strip(b"0"):
            section.deleted = 1
        if new_commit.strip(b"0"):
            section.added = 1
        if not section.added:
            section.status = "deleted"
        elif not section.deleted:
            section.status = "added"
        return section

    def _binary_section(self, line: bytes) -> Section | None:
        """Return the section of the binary file that this line tells of, if it does."""
        if line.startswith(b"Binary files ") and line.endswith(b" differ"):
            both = line.removeprefix(b"Binary files ").removesuffix(b" differ")
            pair = names.split_pair(both, b" and ")
            if pair:
                return self._section_for(*pair)
        elif line.startswith(b"Binary file ") and line.endswith(b" has changed"):
            if self._header == "git" and self._section:
                return self._section
            return self._start("", line[len(b"Binary file ") : -len(b" has changed")])
        return None

    def _read_extended_header(self, section: Section, line: bytes) -> None:
        words = [*line.split(b" ", 2), b""]
        tells_mode = line.startswith((b"new file mode ", b"new mode ", b"index "))
        if tells_mode and line.endswith(_LINK_MODES):
            section.regular = False
        if line.startswith(b"new file mode "):
            section.status = "added"
        elif line.startswith(b"deleted file mode "):
            section.status = "deleted"
        elif line.startswith((b"rename from ", b"rename old ")):
            section.status = "renamed"
            section.old_path = names.clean(names.unquote(words[2]))
        elif line.startswith((b"rename to ", b"rename new ")):
            section.path = names.clean(names.unquote(words[2]))
        elif line.startswith(b"copy to "):
            section.path = names.clean(names.unquote(words[2]))
            section.status = "added"
            section.copied = True
        elif line.startswith(b"index "):
            _, _, new_blob = words[1].partition(b"..")
            if new_blob:
                section.emptied = any(empty.startswith(new_blob[:32]) for empty in _EMPTY_BLOBS)
        elif line.startswith((b"GIT binary patch", b"Cannot display: ")):
            section.binary = True
            section.edited = True
        elif line.startswith(b"literal ") and words[1][:18].isdigit() and not section.size:
            section.size = int(words[1][:18])

    def _read_hunk(self, section: Section, header: bytes) -> None:
        self._header = ""
        self._keep(section, header)
        counts = _HUNK.match(header)
        if counts is None:
            return  # typed without numbers; its lines are counted as they come
        old_count = int(counts["old_count"] or 1)
        new_count = int(counts["new_count"] or 1)
        old_is_absent, new_is_absent = self._stamped_absent
        if old_is_absent and old_count == 0:
            section.status = "added"
        if new_count == 0 and counts["new_start"] == b"0" and section.emptied is None:
            section.emptied = True
            if new_is_absent:
                section.status = "deleted"
        self._read_hunk_lines(section, old_count, new_count)

    def _read_hunk_lines(self, section: Section, old_left: int, new_left: int) -> None:
        """Read as many old and new lines as the hunk's header promised."""
        header_number = self._number
        ate_header = False  # the next file's `---` and `+++` lines were taken for content
        previous = b""
        while old_left > 0 or new_left > 0:
            line = self._next()
            if line is None:
                break
            sign = line[:1]
            if sign == b"+":
                if line.startswith(b"+++ ") and previous.startswith(b"--- "):
                    ate_header = True
                new_left -= 1
                self._count(section, line)
            elif sign == b"-" and (old_left > 0 or not line.startswith(b"--- ")):
                old_left -= 1
                self._count(section, line)
            elif sign in (b" ", b"", b"\r"):  # editors strip the space from a blank line
                old_left -= 1
                new_left -= 1
                self._keep(section, line)
            elif sign != b"\\":
                self._unread(line)
                break
            previous = line
        if old_left <= 0 and new_left <= 0:
            return
        # Lost trailing context changes no count. Anything else is a patch cut short.
        if old_left != new_left or old_left > 3 or ate_header:
            self._number = header_number
            raise self._error("this hunk is shorter than its header says")

    def _count(self, section: Section, line: bytes) -> None:
        section.edited = True
        if line.startswith(b"+"):
            section.added += 1
            section.size += len(line)
            section.adds_text = section.adds_text or bool(line[1:].strip())
        else:
            section.deleted += 1
        self._keep(section, line)

    def _keep(self, section: Section, line: bytes) -> None:
        """Keep a line for the fences that read text, until the section has too many."""
        self._room -= len(line) + _LINE_OVERHEAD
        if self._room >= 0:
            section.text.append(line)
        elif not section.text_dropped:
            section.text = []
            section.text_dropped = True

    def _error(self, problem: str) -> FenceError:
        return FenceError(f"cannot judge the patch, line {self._number}: {problem}", _MAKE_ONE)
