import pytest

from monitor.pipeline import Pipeline
from monitor.store import open_store
from monitor.store.keys import dataset_key
from tests.keyword_model import KeywordAnalyser


@pytest.fixture(params=[1, 5], ids=["one shard", "five shards"])
def new_pipeline(request, new_settings):
    """Makes pipelines on new datasets that share a pseudonym key."""

    def make():
        settings = new_settings(key="shared")
        client = open_store(settings, create=True).client
        client.hset(dataset_key(settings.dataset, "meta"), "shards", request.param)
        return Pipeline(open_store(settings, create=True, client=client), KeywordAnalyser())

    return make


@pytest.fixture
def pipeline(new_pipeline):
    return new_pipeline()
