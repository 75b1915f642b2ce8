"""Messages to the sockets that oTree's pages keep open."""

from otree.channels.utils import auto_advance_group, channel_layer

Message = tuple[str, dict[str, object]]


def has_browser(participant_code: str) -> bool:
    return bool(channel_layer._subs.get(auto_advance_group(participant_code)))


def send(message: Message) -> None:
    channel_layer.sync_send(*message)
