"""Rebuild a damaged review store."""

from rdd.git.repo import Repo
from rdd.store import repair as store_repair
from rdd.store.switch import Switch


def repair(repo: Repo) -> store_repair.Salvage | None:
    """None if there is nothing wrong."""
    Switch(repo).require_on()
    return store_repair.repair(repo)
