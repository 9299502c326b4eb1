from review_bot import pack


def test_a_huge_file_does_not_crowd_out_a_small_one():
    huge = "diff --git a/big b/big\n@@ -0,0 +1,9000 @@\n" + "+row\n" * 9000
    hunks, left_out = pack(huge + "diff --git a/auth.py b/auth.py\n@@ -1 +1 @@\n-a\n+b\n")
    assert ([hunk["path"] for hunk in hunks], left_out) == (["auth.py"], 1)
