"""What is read of Discourse's tables. A `?` marks what some of its versions lack."""

from typing import NamedTuple

from readmark.importers.discourse import dump

_WANTED = {
    "users": """id username created_at active admin moderator approved staged?
        suspended_till silenced_till? blocked? uploaded_avatar_id? last_seen_at? email?
        password_hash? salt? password_algorithm?""",
    "user_emails?": "user_id email primary",
    "user_passwords?": "user_id password_hash password_salt password_algorithm password_expired_at",
    "user_profiles?": "user_id bio_raw",
    "user_options?": """user_id hide_profile? hide_profile_and_presence? allow_private_messages?
        enable_allowed_pm_users?""",
    "user_stats?": "user_id new_since",
    "user_second_factors?": "user_id enabled",
    "user_security_keys?": "user_id enabled factor_type",
    "user_associated_accounts?": "user_id provider_name provider_uid",
    "single_sign_on_records?": "user_id external_id",
    "anonymous_users?": "user_id",
    "user_histories?": "target_user_id action details",
    "groups": "id name automatic? full_name?",
    "group_users": "group_id user_id",
    "categories": """id name slug description position parent_category_id read_restricted
        reviewable_by_group_id?""",
    "category_groups": "category_id group_id permission_type",
    "category_moderation_groups?": "category_id group_id",
    "category_settings?": """category_id require_topic_approval? require_reply_approval?
        topic_posting_review_mode? reply_posting_review_mode?
        topic_approval_type? reply_approval_type?""",
    "category_posting_review_groups?": "category_id",
    "category_custom_fields?": "category_id name value",
    "topics": """id title slug category_id archetype created_at deleted_at visible
        closed archived pinned_at pinned_until?""",
    "shared_drafts?": "topic_id",
    "posts": """id topic_id post_number user_id raw created_at last_version_at? version? deleted_at
        post_type hidden user_deleted cook_method?""",
    "post_actions": "post_id user_id post_action_type_id created_at? deleted_at",
    "polls?": "id post_id name results",
    "poll_options?": "id poll_id html anonymous_votes",
    "poll_votes?": "poll_option_id",
    "uploads": "id user_id original_filename url sha1 created_at secure? access_control_post_id?",
    "topic_allowed_users": "topic_id user_id",
    "topic_allowed_groups": "topic_id group_id",
    "topic_users": "user_id topic_id last_read_post_number notification_level",
    "category_users": "user_id category_id notification_level last_seen_at?",
    "dismissed_topic_users?": "user_id topic_id created_at",
    "muted_users?": "user_id muted_user_id",
    "ignored_users?": "user_id ignored_user_id expiring_at?",
    "permalinks?": "url topic_id post_id category_id user_id?",
    "site_settings": "name value",
    "backup_metadata?": "name value",
}

# Only their rows are counted, for the report.
LEFT_OUT = {
    "tags": "tags",
    "post_revisions": "earlier versions of posts",
    "bookmarks": "bookmarks",
    "drafts": "drafts",
    "user_badges": "badges",
    "chat_messages": "chat messages",
    "discourse_reactions_reaction_users": "reactions other than likes",
    "tag_users": "watches and mutes of tags",
    "watched_words": "watched words",
    "invites": "invitations",
    "api_keys": "API keys",
    "web_hooks": "webhooks",
}

_FLAGS = """automatic active admin moderator approved staged blocked primary enabled
    read_restricted visible closed archived hidden user_deleted secure hide_profile
    hide_profile_and_presence require_topic_approval require_reply_approval
    allow_private_messages enable_allowed_pm_users"""
_NUMBER_ENDINGS = "_id", "_level", "_type", "_number", "_mode", "_method", "_votes"
_NUMBERS = "id", "position", "version", "results", "action"
_TIME_ENDINGS = "_at", "_till", "_until", "_since"
# Discourse forbids NULL in these.
_NEVER_NULL = {
    "users": "id username created_at",
    "groups": "id name",
    "categories": "id name read_restricted",
    "topics": "id title created_at archetype",
    "posts": "id topic_id post_number raw created_at post_type",
    "uploads": "id url",
}


class Column(NamedTuple):
    name: str
    is_required: bool
    is_nullable: bool
    read: dump.Reader


class Table(NamedTuple):
    is_required: bool
    columns: list[Column]


def _reader(column: str) -> dump.Reader:
    if column in _FLAGS.split():
        return dump.flag
    if column.endswith(_TIME_ENDINGS):
        return dump.moment
    is_number = column in _NUMBERS or column.endswith(_NUMBER_ENDINGS)
    return int if is_number and column != "external_id" else dump.text


def _column(table: str, word: str) -> Column:
    name = word.rstrip("?")
    return Column(name, name == word, name not in _NEVER_NULL.get(table, "").split(), _reader(name))


TABLES = {
    name.rstrip("?"): Table("?" not in name, [_column(name, word) for word in columns.split()])
    for name, columns in _WANTED.items()
}
