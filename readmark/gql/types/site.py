import strawberry

from readmark.core import accent, limits
from readmark.gql.context import Scope
from readmark.gql.fields import about, described, field_of
from readmark.gql.types.payloads import ViewerPayload
from readmark.gql.types.viewer import Viewer
from readmark.services.admin import site
from readmark.services.base.loading import Later
from readmark.services.base.site_settings import Registration, SiteSettings

strawberry.enum(Registration, description="What it takes to register.")


@strawberry.type(description="The accent colour for one theme, with a contrast of at least 4.5.")
class AccentShades:
    text: str = about("For text on the theme's backgrounds, and on `soft`.")
    soft: str = about("A tinted background.")
    fill: str = about("A background for white text.")


@strawberry.type
class Accent:
    color: str = about("As an admin gave it, such as #2f55d4.")

    @strawberry.field
    def light(self) -> AccentShades:
        return AccentShades(**accent.shades(self.color, is_dark=False)._asdict())

    @strawberry.field
    def dark(self) -> AccentShades:
        return AccentShades(**accent.shades(self.color, is_dark=True)._asdict())


@strawberry.type(description="What admins have set for the whole site. Anyone may read it.")
class Site:
    scope: strawberry.Private[Scope]

    @property
    def settings(self) -> SiteSettings:
        return self.scope.visitor.site

    @described("Plain text.")
    def name(self) -> str:
        return self.settings.name

    @described("Plain text. It may be empty.")
    def description(self) -> str:
        return self.settings.description

    @described("A tag such as en or pt-BR: of the server's pages, search, and by default mails.")
    def language(self) -> str:
        return self.settings.language

    @described("The site's language counts, and not the browser's. A member's own still does.")
    def forces_language(self) -> bool:
        return self.settings.forces_language

    @described("Null where no admin has chosen one.")
    def accent(self) -> Accent | None:
        return Accent(color=self.settings.accent_color) if self.settings.accent_color else None

    @strawberry.field
    def has_rules(self) -> bool:
        return bool(self.settings.rules)

    @described("Markdown.")
    def rules(self) -> str:
        return self.settings.rules

    @described("Sanitised.")
    def rules_html(self) -> Later[str]:
        return self.scope.shown(self.settings.rules_html)

    @strawberry.field
    def logo_url(self) -> str | None:
        return self.settings.logo_url or None

    @described("A square of 256 pixels.")
    def icon_url(self) -> str | None:
        return self.settings.icon_url or None

    @described("Pictures at https:// addresses on these hosts are shown. Others become links.")
    def picture_hosts(self) -> list[str]:
        return list(self.settings.picture_hosts)

    @described("Guests may upload files, if they may write anywhere.")
    def guests_upload(self) -> bool:
        return self.settings.guests_upload

    @described("The largest file that POST /uploads takes.")
    def upload_bytes(self) -> int:
        return limits.UPLOAD_BYTES

    @described("The largest picture that POST /uploads takes.")
    def upload_pixels(self) -> int:
        return limits.PICTURE_PIXELS

    @strawberry.field
    def registration(self) -> Registration:
        return self.settings.registration

    @described("Guests write where a forum lets them, even while registration is not OPEN.")
    def guests_always_write(self) -> bool:
        return self.settings.guests_always_write

    @described("The limits on newcomers hold, unless READMARK_RATE_LIMITS is off.")
    def limits_newcomers(self) -> bool:
        return self.settings.limits_newcomers

    @described("How long a member is a newcomer. A guest always is.")
    def newcomer_days(self) -> int:
        return self.settings.newcomer_days

    @strawberry.field
    def newcomer_conversations_per_day(self) -> int:
        return self.settings.newcomer_conversations_per_day

    @described("A newcomer's post with more waits for approval.")
    def newcomer_links_per_post(self) -> int:
        return self.settings.newcomer_links_per_post

    @described("False until the operator has run `readmark create-admin`.")
    async def has_admin(self) -> bool:
        return await site.has_admin()


@field_of(Viewer, "The same as Query.site.", name="site")
def site_of(root: Viewer) -> Site:
    return Site(scope=root.scope)


@strawberry.type
class SitePayload(ViewerPayload):
    @strawberry.field
    def site(self) -> Site:
        return Site(scope=self.scope)
