"""Stores what league pages used to work out, and fills it in for the seasons that exist."""

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Count, Q
from django.utils import timezone


def pause_matches(apps: Apps, _: object) -> None:
    """A pause used to put matches off until the year 9000."""
    matches = apps.get_model("arena", "Match").objects
    waiting = matches.filter(status__in=["queued", "running", "failed"])
    waiting.filter(fixture__season__league__is_paused=True).update(is_paused=True)
    waiting.filter(not_before__year=9000).update(not_before=timezone.now())
    ties = apps.get_model("arena", "Tie").objects
    ties.filter(group__season__league__is_paused=True).update(waiting_since=None)


def update_options(apps: Apps, _: object) -> None:
    """A league has every option written out, and a rated one has those of its ladder."""
    for league in apps.get_model("arena", "League").objects.all():
        if league.game == "tactigonium" and league.rules.get("rated"):
            league.rules["options"]["backward_maneuver"] = False
        elif (league.game, league.rules["variant"]) == ("tech", "teams"):
            league.rules["options"]["partner_ties"] = False
        league.save(update_fields=["rules"])


def commit_rated_ties(apps: Apps, _: object) -> None:
    """Binds hosted bots to their open rated ties. A remote one is bound when it next plays."""
    for season in apps.get_model("arena", "Season").objects.filter(status="running"):
        if season.rules.get("rated"):
            hosted = season.participants.filter(status="playing", version__isnull=False)
            ids = set(hosted.exclude(version__runtime="remote").values_list("pk", flat=True))
            for group in season.groups.all():
                for tie in group.ties.filter(is_decided=False):
                    tie.committed = sorted(ids.intersection(tie.entrants))
                    tie.save(update_fields=["committed"])


def record_former_statuses(apps: Apps, _: object) -> None:
    statuses = {"Entered": "entered", "Invited": "invited", "Withdrew": "withdrawn"}
    participants = apps.get_model("arena", "Participant").objects
    for entrant in apps.get_model("arena", "Entrant").objects.filter(status="disqualified"):
        name = f"{entrant.bot.owner.username}/{entrant.bot.name}"
        texts = {f"{verb} {name}.": status for verb, status in statuses.items()}
        last = entrant.league.audit.filter(text__in=texts).order_by("pk").last()
        entrant.former_status = texts[last.text] if last else "withdrawn"
        entrant.save(update_fields=["former_status"])
        own = participants.filter(season__league=entrant.league, bot=entrant.bot)
        if played := own.filter(status="disqualified").order_by("season__number").last():
            end = played.season.finished_at
            had_left = last and last.action == "withdraw" and not (end and end < last.created_at)
            played.former_status = "withdrawn" if had_left else "playing"
            played.save(update_fields=["former_status"])


def record_departures(apps: Apps, _: object) -> None:
    """Who had left when a stage was drawn, and whose leaving cost a tie."""
    groups = apps.get_model("arena", "Group").objects
    for each in apps.get_model("arena", "Participant").objects.exclude(status="playing"):
        stages = groups.filter(season=each.season_id, division=each.division)
        own = [group for group in stages.order_by("stage") if each.pk in group.field]
        if own and stages.filter(stage__gt=own[-1].stage).exists():
            getattr(own[-1], each.status).append(each.pk)
            own[-1].save()
        for group in own:
            for tie in group.ties.filter(is_decided=True):
                if each.pk in tie.absent:
                    tie.left.append(each.pk)
                    tie.save(update_fields=["left"])


def record_deciders(apps: Apps, _: object) -> None:
    counted = Q(fixtures__match__status="finished", fixtures__match__is_void=False)
    model = apps.get_model("arena", "Tie")
    for group in apps.get_model("arena", "Group").objects.select_related("season").iterator():
        best_of = group.season.rules["stages"][group.stage - 1]["best_of"]
        decided = group.ties.filter(is_decided=True)
        ties = list(decided.annotate(played=Count("fixtures", filter=counted)))
        for tie in ties:
            scores = [score for _, score in sorted(zip(tie.ranks, tie.scores, strict=True))]
            tie.extra_matches, tie.decided_by = max(0, tie.played - best_of), "play"
            if len(tie.entrants) == 1:
                tie.decided_by = "bye"
            elif len(tie.entrants) - len(tie.absent) <= max(1, tie.through):
                tie.decided_by = "forfeit"
            elif tie.through and scores[tie.through - 1] == scores[tie.through]:
                tie.decided_by = "seed"
        model.objects.bulk_update(ties, ["extra_matches", "decided_by"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="entrant",
            name="former_status",
            field=models.CharField(
                blank=True,
                choices=[
                    ("invited", "Invited"),
                    ("entered", "Entered"),
                    ("withdrawn", "Withdrawn"),
                    ("disqualified", "Disqualified"),
                ],
                help_text="Before it was disqualified.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="entrant",
            name="is_late",
            field=models.BooleanField(
                default=False,
                help_text="The organiser let it into a season whose entry had closed.",
            ),
        ),
        migrations.AddField(
            model_name="group",
            name="disqualified",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="group",
            name="withdrawn",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="match",
            name="is_paused",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Its league is paused, so it waits."
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="former_status",
            field=models.CharField(
                blank=True,
                choices=[
                    ("playing", "Playing"),
                    ("withdrawn", "Withdrawn"),
                    ("disqualified", "Disqualified"),
                ],
                help_text="While it can be reinstated.",
                max_length=12,
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="move",
            field=models.CharField(
                blank=True,
                choices=[
                    ("stays", "Stays"),
                    ("promoted", "Promoted"),
                    ("relegated", "Relegated"),
                    ("reprieved", "Reprieved"),
                ],
                help_text="Empty until the season has finished.",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="tie",
            name="committed",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="In a rated tie, those who can no longer avoid it.",
            ),
        ),
        migrations.AddField(
            model_name="tie",
            name="decided_by",
            field=models.CharField(
                blank=True,
                choices=[
                    ("play", "Play"),
                    ("seed", "Seed"),
                    ("forfeit", "Forfeit"),
                    ("bye", "Bye"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="tie",
            name="extra_matches",
            field=models.PositiveSmallIntegerField(default=0, help_text="That were played."),
        ),
        migrations.AddField(
            model_name="tie",
            name="left",
            field=models.JSONField(
                blank=True, default=list, help_text="The absent who had left by then."
            ),
        ),
        migrations.AlterField(
            model_name="season",
            name="note",
            field=models.TextField(
                blank=True, help_text="Why it was cancelled, or its title passed on."
            ),
        ),
        migrations.RunPython(pause_matches),
        migrations.RunPython(update_options),
        migrations.RunPython(commit_rated_ties),
        migrations.RunPython(record_former_statuses),
        migrations.RunPython(record_departures),
        migrations.RunPython(record_deciders),
    ]
