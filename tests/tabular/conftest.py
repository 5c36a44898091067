import itertools

import pytest

from serendip.tabular.options import ReadOptions, Source, UnclearFileError


@pytest.fixture
def file(tmp_path):
    """Stores content under a name that tells nothing, as an upload is."""
    numbers = itertools.count()

    def store(content, **options):
        path = tmp_path / f"upload{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(path, ReadOptions(**options))

    return store


@pytest.fixture
def asked():
    """The questions that reading a file raises, by their keys."""

    def questions(read, *arguments):
        with pytest.raises(UnclearFileError) as raised:
            read(*arguments)
        return {question.key: question for question in raised.value.questions}

    return questions
