import re

from readmark.schema import schema
from tests.support.processes import ROOT

MACHINES = [
    *(ROOT / "tests/machine").glob("[!t]*.py"),
    ROOT / "tests/conversations/test_machine.py",
]

WITHOUT_A_RULE = {
    "Rules call them through a helper": """startVisit startConversation sendMessage
        addParticipant leaveConversation updateSettings""",
    "They log in and set groups through the service of logInWithJwt, and need a provider": """
        startProviderLogin finishProviderLogin unlinkIdentity""",
    "They at most open and end sessions": """changePassword resetPassword endSession
        endOtherSessions""",
    "They touch no marker, no position and nobody's right to read": """updateProfile setAvatar
        changeEmail resendConfirmation confirmEmail requestPasswordReset exportData updateGroup
        createInvitation revokeInvitation updateMailSettings unsubscribe reportPost resolveReport
        dismissNotification subscribeToPush unsubscribeFromPush createWebhook updateWebhook
        setLanguage renewWebhookSecret deleteWebhook testWebhook retryWebhookDelivery""",
}


def test_every_mutation_is_in_a_state_machine_or_has_a_reason_not_to_be():
    quoted = set(re.findall(r'"(\w+)"', "".join(path.read_text() for path in MACHINES)))
    excused = set(" ".join(WITHOUT_A_RULE.values()).split())
    assert schema._schema.mutation_type.fields.keys() - quoted == excused
