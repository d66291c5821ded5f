def test_the_demo_shows_groups_of_each_kind(demo):
    groups = [line.split(None, 1)[1] for line in demo[1].splitlines() if line.startswith("  group:")]
    assert sum(group.endswith("in issue-1.png, issue-2.png") for group in groups) == 2
    assert {"papyrus-bottom.jpg, papyrus-top.jpg", "text, text-thick, text-thin"} <= set(groups)
