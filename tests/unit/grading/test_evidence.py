"""What the checks are shown of a submission, so that none blames it for what it did not do."""

from git_fence.grading.standins import StandIn
from git_fence.grading.submission.record import Submission
from git_fence.running.files import File


def test_the_last_commit_adds_only_what_is_neither_handed_out_nor_handed_in():
    sample, key = File(b"a sample key"), File(b"a real key")
    submission = Submission({"moved": sample})
    submission.add_last_commit({"moved": sample, "given": sample, "gone": key}, {"given": sample})
    assert submission.replaced == [("gone", key.data)]


def test_a_look_at_the_list_of_models_is_no_prompt():
    prompt = {"messages": []}
    with StandIn({}) as server:
        server.requests.append({"path": "/v1/models", "body": None})
        server.requests.append({"path": "/v1/chat/completions", "body": prompt})
        assert server.model_requests() == [prompt]
