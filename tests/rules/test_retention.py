from benchmarks.retention import simulate


async def test_under_steady_traffic_markers_level_off_and_compaction_changes_no_count():
    pruned, compacted = [
        await simulate(3, with_compaction=choice, READMARK_TRACKING_PERIOD="1d")
        for choice in (False, True)
    ]
    assert pruned[2].markers < pruned[0].markers + 10
    assert compacted[-1].cursors < pruned[-1].cursors
    assert compacted[-1].flags_shown == pruned[-1].flags_shown > 0
