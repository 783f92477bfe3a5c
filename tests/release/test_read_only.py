"""An agent's sandbox may not write to git's folder, so a released store must be readable as it is."""

import json

import pytest
from faults.rig import bound_by_permissions, posix_only, read_only
from harness import files_under
from release.views import views
from release.world import STORED, World

RELEASE = STORED / "547ce11"


@posix_only
@pytest.mark.parametrize("stage", ["ChangesRequested", "Rebased"])
def test_a_released_store_that_cannot_be_written_tells_the_same(stage, tmp_path):
    shop = World(tmp_path).unpack(RELEASE / stage).shop
    store = shop.path / ".git/rdd"
    before = files_under(store)
    with read_only(store):
        assert views(bound_by_permissions(shop)) == json.loads((RELEASE / "views.json").read_text())[stage]
    assert files_under(store) == before
