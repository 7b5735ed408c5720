import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import botfray_arena.models.accounts
import botfray_arena.models.contests


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0008_libraries"),
    ]

    operations = [
        migrations.CreateModel(
            name="Account",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("person", "Person"),
                            ("team", "Team"),
                            ("organisers", "Organisers"),
                        ],
                        default="person",
                        max_length=10,
                    ),
                ),
                (
                    "title",
                    models.CharField(
                        blank=True, help_text="A team's name, as it was typed.", max_length=60
                    ),
                ),
                (
                    "is_fixed",
                    models.BooleanField(
                        default=False,
                        help_text="Organisers made the team, and only they change its members.",
                    ),
                ),
                ("extension_until", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Announcement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(help_text="In Markdown.")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Contest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.CharField(max_length=40, unique=True)),
                ("name", models.CharField(max_length=80)),
                ("description", models.TextField(blank=True, help_text="In Markdown.")),
                (
                    "rules",
                    models.TextField(blank=True, help_text="In Markdown. Members accept them."),
                ),
                ("game", models.CharField(max_length=40)),
                ("variant", models.CharField(max_length=40)),
                ("options", models.JSONField(blank=True, default=dict)),
                ("clock", models.JSONField(blank=True, default=dict)),
                ("memory_mb", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "visibility",
                    models.CharField(
                        choices=[("public", "Public"), ("private", "Private")], max_length=10
                    ),
                ),
                (
                    "joining",
                    models.CharField(
                        choices=[
                            ("open", "Anyone may join"),
                            ("link", "With the link"),
                            ("approval", "An organiser approves each request"),
                            ("roster", "Only from the roster"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "code",
                    models.CharField(
                        default=botfray_arena.models.contests.new_code,
                        help_text="Of its link.",
                        max_length=40,
                        unique=True,
                    ),
                ),
                ("team_size", models.PositiveSmallIntegerField(default=1)),
                (
                    "closes_at",
                    models.DateTimeField(blank=True, help_text="Versions freeze then.", null=True),
                ),
                ("time_zone", models.CharField(default="UTC", max_length=100)),
                ("ladder_hidden_from", models.DateTimeField(blank=True, null=True)),
                (
                    "reminded_of",
                    models.DateTimeField(
                        blank=True,
                        help_text="The deadline of which members were last reminded.",
                        null=True,
                    ),
                ),
                ("hide_ladder_hours", models.FloatField(default=0)),
                (
                    "revision",
                    models.PositiveIntegerField(default=0, help_text="Grows with every edit."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.CharField(blank=True, max_length=254)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("sent", "Sent"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="Fences off earlier attempts."
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("tried_at", models.DateTimeField(blank=True, null=True)),
                (
                    "outcome",
                    models.CharField(blank=True, help_text="Of the last attempt.", max_length=300),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("trial.passed", "A version passed its trial"),
                            ("trial.failed", "A version failed its trial or its build"),
                            ("benched", "A bot was benched, or left a ladder"),
                            (
                                "invitation",
                                "Invitations, and changes to your place in a team, league or contest",
                            ),
                            (
                                "announcement",
                                "A contest's announcements, and a season that did not start",
                            ),
                            ("deadline", "A deadline is near, or was moved"),
                            ("round", "The results of a round"),
                            ("champion", "A season has a champion"),
                        ],
                        max_length=20,
                    ),
                ),
                ("text", models.TextField(help_text="A sentence or two, in plain text.")),
                ("details", models.TextField(blank=True, help_text="More, for mail and webhooks.")),
                (
                    "link",
                    models.CharField(blank=True, help_text="A path on this site.", max_length=500),
                ),
                (
                    "data",
                    models.JSONField(blank=True, default=dict, help_text="Facts for programs."),
                ),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("invited", "Invited"),
                            ("requested", "Requested"),
                            ("joined", "Joined"),
                            ("left", "Left"),
                            ("removed", "Removed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("is_on_roster", models.BooleanField(default=False)),
                ("email", models.CharField(blank=True, max_length=254)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("student_id", models.CharField(blank=True, max_length=100)),
                (
                    "code",
                    models.CharField(
                        default=botfray_arena.models.contests.new_code,
                        help_text="Of their link.",
                        max_length=40,
                        unique=True,
                    ),
                ),
                (
                    "admits_sign_up",
                    models.BooleanField(
                        default=False,
                        help_text="Staff invited them, so their link works with sign-up closed.",
                    ),
                ),
                ("is_mailed", models.BooleanField(default=False)),
                (
                    "accepted_at",
                    models.DateTimeField(blank=True, help_text="The contest's rules.", null=True),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "is_captain",
                    models.BooleanField(default=False, help_text="May remove other members."),
                ),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SimilarityReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("finished", "Finished"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="Fences off earlier attempts."
                    ),
                ),
                ("lease_until", models.DateTimeField(blank=True, null=True)),
                (
                    "versions",
                    models.JSONField(
                        blank=True, default=list, help_text="The ids of those compared."
                    ),
                ),
                (
                    "pairs",
                    models.JSONField(
                        blank=True, default=list, help_text="The most alike come first."
                    ),
                ),
                (
                    "notes",
                    models.JSONField(
                        blank=True, default=list, help_text="What was left out, or failed."
                    ),
                ),
                ("requested_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SiteSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=40)),
                ("contact", models.CharField(blank=True, max_length=254)),
                ("logo", models.TextField(blank=True, help_text="In base64.")),
                ("logo_type", models.CharField(blank=True, max_length=20)),
                (
                    "signup",
                    models.CharField(
                        blank=True, help_text="Empty for BOTFRAY_SIGNUP.", max_length=12
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "site settings",
            },
        ),
        migrations.CreateModel(
            name="TeamInvitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=2000)),
                (
                    "form",
                    models.CharField(
                        choices=[
                            ("standard", "Standard Webhooks"),
                            ("discord", "Discord"),
                            ("slack", "Slack"),
                        ],
                        default="standard",
                        max_length=10,
                    ),
                ),
                (
                    "kinds",
                    models.JSONField(
                        blank=True, default=list, help_text="Empty for every kind of event."
                    ),
                ),
                ("secret", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="ladder",
            name="one_ladder_an_epoch",
        ),
        migrations.RemoveConstraint(
            model_name="ladder",
            name="one_current_epoch",
        ),
        migrations.AddField(
            model_name="group",
            name="baselines",
            field=models.JSONField(blank=True, default=list, help_text="Participants' ids."),
        ),
        migrations.AddField(
            model_name="match",
            name="is_withheld",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Its result or its seed is still secret."
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="is_baseline",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="Entrants play it in a gauntlet. It has no rank.",
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="announced",
            field=models.JSONField(
                blank=True,
                default=list,
                help_text="The stage and round of the last results sent out.",
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="is_grading",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="A gauntlet of a contest's frozen versions.",
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="seed",
            field=models.CharField(
                blank=True,
                db_default="",
                help_text="Secret. A gauntlet's come from it.",
                max_length=40,
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="withholds_seeds",
            field=models.BooleanField(
                db_default=False,
                db_index=True,
                default=False,
                help_text="Its gauntlet's matches are still withheld.",
            ),
        ),
        migrations.AddField(
            model_name="tie",
            name="reveal",
            field=models.CharField(
                blank=True,
                choices=[("held", "Held"), ("revealed", "Revealed")],
                db_default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="mail_kinds",
            field=models.JSONField(
                default=botfray_arena.models.accounts.usual_mail_kinds,
                editable=False,
                help_text="The kinds of event to send by mail.",
            ),
        ),
        migrations.AddField(
            model_name="version",
            name="uploader",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="user",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="account",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="team",
            field=models.ForeignKey(
                help_text="The team of the open site that it is for.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="arena.account",
            ),
        ),
        migrations.AddField(
            model_name="season",
            name="team",
            field=models.ForeignKey(
                blank=True,
                help_text="The team that it grades alone, after an extension.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="seasons_alone",
                to="arena.account",
            ),
        ),
        migrations.AddField(
            model_name="announcement",
            name="author",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="contest",
            name="creator",
            field=models.ForeignKey(
                help_text="Whose caps bind it.",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="contest",
            name="pack",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="arena.datapack",
            ),
        ),
        migrations.AddField(
            model_name="announcement",
            name="contest",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="announcements",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="contest",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="accounts",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="contest",
            field=models.ForeignKey(
                help_text="Where it is submitted, for whichever team its owner is in by then.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="ladder",
            name="contest",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ladders",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="league",
            name="contest",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="leagues",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="match",
            name="contest",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="matches",
                to="arena.contest",
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("contest__isnull", False)),
                fields=["contest", "id"],
                name="matches_by_contest",
            ),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                condition=models.Q(("is_withheld", True)),
                fields=["kind", "contest"],
                name="withheld_matches",
            ),
        ),
        migrations.AddConstraint(
            model_name="ladder",
            constraint=models.UniqueConstraint(
                condition=models.Q(("contest", None)),
                fields=("game", "variant", "epoch"),
                name="one_ladder_an_epoch",
            ),
        ),
        migrations.AddConstraint(
            model_name="ladder",
            constraint=models.UniqueConstraint(
                condition=models.Q(("contest", None), ("is_current", True)),
                fields=("game", "variant"),
                name="one_current_epoch",
            ),
        ),
        migrations.AddConstraint(
            model_name="ladder",
            constraint=models.UniqueConstraint(
                fields=("contest", "epoch"), name="one_contest_ladder_an_epoch"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="user",
            field=models.ForeignKey(
                blank=True,
                help_text="Of that address.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="contest",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="sender",
            field=models.ForeignKey(
                blank=True,
                help_text="Whose quota it uses, if they had it sent.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="team",
            field=models.ForeignKey(
                blank=True,
                help_text="The account whose own business it is, if any.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="arena.account",
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="event",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="arena.event",
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="event",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="notices",
                to="arena.event",
            ),
        ),
        migrations.AddField(
            model_name="member",
            name="contest",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="members",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="member",
            name="team",
            field=models.ForeignKey(
                blank=True,
                help_text="Once they have joined, they also have a membership of it.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="places",
                to="arena.account",
            ),
        ),
        migrations.AddField(
            model_name="member",
            name="user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="places",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="account",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to="arena.account",
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="memberships",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="account",
            name="members",
            field=models.ManyToManyField(
                related_name="accounts", through="arena.Membership", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="similarityreport",
            name="contest",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="similarity",
                to="arena.contest",
            ),
        ),
        migrations.AddField(
            model_name="teaminvitation",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="arena.account",
            ),
        ),
        migrations.AddField(
            model_name="teaminvitation",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="team_invitations",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="account",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="webhooks",
                to="arena.account",
            ),
        ),
        migrations.AddField(
            model_name="webhook",
            name="creator",
            field=models.ForeignKey(
                help_text="It goes when they leave the account.",
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="webhook",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="arena.webhook",
            ),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(fields=("contest", "user"), name="one_place_a_user"),
        ),
        migrations.AddConstraint(
            model_name="member",
            constraint=models.UniqueConstraint(
                condition=models.Q(("email", ""), _negated=True),
                fields=("contest", "email"),
                name="one_place_an_email",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                fields=("account", "user"), name="a_user_joins_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="account",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"), name="one_account_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="teaminvitation",
            constraint=models.UniqueConstraint(
                fields=("team", "user"), name="one_invitation_a_team"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["status", "due_at"], name="due_deliveries"),
        ),
    ]
