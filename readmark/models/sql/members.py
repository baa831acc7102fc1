from readmark.models.database import Sql

LIST = Sql("""
    SELECT a.id, a.name, a.kind FROM author a LEFT JOIN member m ON m.id = a.id
    WHERE a.id < :before
      AND CASE WHEN :banned THEN a.banned_until > :now ELSE m.id IS NOT NULL END
      AND (:part = '' OR replace(m.name_key, :part, '') <> m.name_key)
      AND (:group = '' OR (:group = 'staff' AND m.is_admin) OR EXISTS (
          SELECT 1 FROM membership WHERE member_id = a.id AND group_name = :group))
    ORDER BY a.id DESC LIMIT :size""")

RIGHTS = Sql("""
    SELECT a.id, COALESCE(m.is_admin, FALSE), a.banned_until, a.ban_reason,
        (SELECT json_agg(group_name) FROM membership WHERE member_id = a.id)
    FROM author a LEFT JOIN member m ON m.id = a.id WHERE a.id IN :ids""")

GROUP_SIZES = Sql("""
    SELECT group_name, count(*) FROM membership WHERE group_name <> 'staff' GROUP BY group_name
    UNION ALL SELECT 'members', count(*) FROM member
    UNION ALL SELECT 'staff', count(*) FROM member WHERE is_admin OR id IN (
        SELECT member_id FROM membership WHERE group_name = 'staff')""")
