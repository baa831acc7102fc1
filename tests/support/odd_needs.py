"""What some mutations need before they can succeed, and no generated value has.

Each function prepares that just before the mutation is played. It returns who sends it, and the
part of its input that replaces what was generated. The rest stays as odd as it was.
"""

from readmark.gql.ids import parse_id
from readmark.services.telling.mailing.choices import MailList, unsubscribe_path
from tests.support.mail import token_in
from tests.support.people import PASSWORD
from tests.support.sso import sign_in

_LOGINS = "Ada", "Helper", "Ann", "a\0b", "İß <b>", "字" * 200
_QUERY_ENDINGS = "", "", "", "", "&code=%00%ff", "&error=%00%ff", "&&=&%"


def _newcomer(stage, chance, **more):
    return stage.site.visitor().register(f"Sample {chance.randrange(10**9)}", **more)


async def _with_address(stage, chance):
    """A new member, their address, and the token that confirms it."""
    address = f"sample{chance.randrange(10**9)}@example.org"
    return await _newcomer(stage, chance, email=address), address, await _mailed(stage, address)


async def _mailed(stage, address):
    [mail] = [mail for mail in await stage.mailbox.take() if address in mail["To"]]
    return token_in(mail.get_content())


async def _register(stage, _sender, _chance):
    return await stage.site.guest(), {}


async def _resend_confirmation(stage, _sender, chance):
    member, _, _ = await _with_address(stage, chance)
    return member, {}


async def _confirm_email(stage, sender, chance):
    _, _, token = await _with_address(stage, chance)
    return sender, {"token": token}


async def _reset_password(stage, sender, chance):
    member, address, token = await _with_address(stage, chance)
    await member.mutate("confirmEmail", token=token)
    await member.mutate("requestPasswordReset", email=address)
    return sender, {"token": await _mailed(stage, address)}


async def _unsubscribe(stage, sender, chance):
    _, member_id = parse_id(chance.choice(stage.ids["Author"]))
    path = unsubscribe_path(stage.site.runtime, member_id, chance.choice(list(MailList)))
    return sender, {"token": path.partition("=")[2]}


async def _end_session(stage, _sender, chance):
    member = await _newcomer(stage, chance)
    seen = await member.viewer("author { name } sessions { nodes { id } }")
    [session] = seen["sessions"]["nodes"]
    return await stage.site.log_in(seen["author"]["name"]), {"sessionId": session["id"]}


async def _delete_message(stage, sender, chance):
    letter = {"authorIds": [(await _newcomer(stage, chance)).id], "body": "Hello"}
    sent = await sender.mutate("startConversation", "message { id }", **letter)
    return sender, {"messageId": sent["message"]["id"]}


async def _delete_forum(_stage, sender, chance):
    forum = await sender.create_forum()
    if chance.random() < 0.5:
        await sender.create_topic(forum)
    return sender, {"forumId": forum}


async def _delete_group(_stage, sender, chance):
    group = {"name": f"group{chance.randrange(10**9)}"}
    await sender.mutate("createGroup", **group)
    return sender, group


async def _finish_provider_login(stage, sender, chance):
    intent = chance.choice(["LOG_IN", "LOG_IN", "LINK"])
    if intent == "LINK":
        sender = await _newcomer(stage, chance)
    answer = await sign_in(sender, chance.choice(_LOGINS), intent, PASSWORD)
    return sender, answer | {"query": answer["query"] + chance.choice(_QUERY_ENDINGS)}


NEEDS = {
    "register": _register,
    "resendConfirmation": _resend_confirmation,
    "confirmEmail": _confirm_email,
    "resetPassword": _reset_password,
    "unsubscribe": _unsubscribe,
    "endSession": _end_session,
    "deleteMessage": _delete_message,
    "deleteForum": _delete_forum,
    "deleteGroup": _delete_group,
    "finishProviderLogin": _finish_provider_login,
}
