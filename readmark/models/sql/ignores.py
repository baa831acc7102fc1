from readmark.models.database import Sql

OF_MARKERS = Sql("""
    SELECT marker_id, kind, target_id FROM ignored WHERE marker_id IN :marker_ids ORDER BY id""")

# The unary plus keeps both databases from trying every target for every marker.
AMONG = Sql("""
    SELECT marker_id, kind, target_id FROM ignored
    WHERE marker_id IN :marker_ids AND +target_id IN :target_ids""")
