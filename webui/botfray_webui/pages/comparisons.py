from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from botfray.comparison.sprt import MOST_ELO, Sprt
from botfray.errors import BotfrayError
from botfray_arena.bots.comparisons import cancel_comparison, comparable_versions, start_comparison
from botfray_arena.models import Comparison, Entry, Match, Seat, Version
from botfray_webui.requests import refusals_as_messages, signed_in

MATCHES_SHOWN = 10


def _gain(label: str, help: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help, min_value=-MOST_ELO, max_value=MOST_ELO)


class ComparisonForm(forms.Form):
    old = forms.ModelChoiceField(Version.objects.none(), label="Against", empty_label=None)
    elo0 = _gain("A gain that does not count, in Elo")
    elo1 = _gain("A gain that must be found, in Elo", "A wider gap ends sooner.")

    def clean(self) -> None:
        # The test's own refusal names its parameters, which this form does not show.
        low, high = self.cleaned_data.get("elo0"), self.cleaned_data.get("elo1")
        if low is not None and high is not None and high <= low:
            self.add_error("elo1", f"It must be above the gain that does not count, {low:g}.")


@login_required
def compare_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    user = signed_in(request)
    entry = get_object_or_404(Entry.objects.visible_to(user), pk=entry_id)
    others = comparable_versions(user, entry)
    before = others.filter(bot=entry.bot, number__lt=entry.version.number).first()
    initial = {"old": before, "elo0": f"{Sprt.elo0:g}", "elo1": f"{Sprt.elo1:g}"}
    form = ComparisonForm(request.POST or None, initial=initial)
    form.fields["old"].queryset = others  # type: ignore[attr-defined]
    if form.is_valid():
        try:
            return redirect(
                start_comparison(user, entry.version, variant=entry.variant, **form.cleaned_data)
            )
        except BotfrayError as error:
            form.add_error(None, str(error))
    context = {"entry": entry, "form": form, "max_pairs": settings.BOTFRAY_COMPARISON_PAIRS}
    return render(request, "botfray/compare.html", context, status=400 if form.errors else 200)


@require_safe
def comparison(request: HttpRequest, comparison_id: int) -> HttpResponse:
    shown = get_object_or_404(Comparison.objects.visible_to(request.user), pk=comparison_id)
    played = (
        shown.matches()
        .visible_to(request.user)
        .filter(status__in=[Match.Status.FINISHED, Match.Status.FAILED])
    )
    faulty = Seat.objects.filter(match__in=played).exclude(fault="").order_by()
    forfeits = dict(faulty.values_list("version").annotate(Count("match", distinct=True)))
    context = {
        "comparison": shown,
        "llr": shown.test.llr(shown.counts),
        "progress": shown.test.progress(shown.counts),
        "outcomes": zip(("0", "½", "1", "1½", "2"), shown.counts, strict=True),
        "forfeits": [(bot, n) for bot in (shown.new, shown.old) if (n := forfeits.get(bot.pk))],
        "matches": played.with_players().order_by("-pk")[:MATCHES_SHOWN],
        "may_stop": shown.may_be_stopped_by(request.user),
    }
    return render(request, "botfray/comparison.html", context)


@login_required
@require_POST
def stop(request: HttpRequest, comparison_id: int) -> HttpResponse:
    shown = get_object_or_404(Comparison.objects.visible_to(request.user), pk=comparison_id)
    with refusals_as_messages(request):
        cancel_comparison(signed_in(request), comparison_id)
    return redirect(shown)
