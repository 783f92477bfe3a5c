"""Put the way on into a reply."""

from rdd.app.reviewing.next_step import NextStep
from rdd.model.reply import Reply


def with_next_step(reply: Reply, next_step: NextStep) -> Reply:
    reply.needs, reply.next, reply.choices = next_step.needs, next_step.next, list(next_step.choices)
    return reply
