from tests.support.people import Person


class Browser(Person):
    def __init__(self, site, accept_language, token=None):
        super().__init__(site, token)
        self.accept_language = accept_language

    @property
    def headers(self):
        return super().headers | {"Accept-Language": self.accept_language}


async def reader(site, mailbox, name, accept_language):
    """A member with a confirmed address, who has chosen no language."""
    member = await Browser(site, accept_language).register(name, email=f"{name}@example.org")
    await member.mutate("confirmEmail", token=await mailbox.token())
    return member
