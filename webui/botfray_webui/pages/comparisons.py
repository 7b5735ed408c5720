from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from botfray.comparison.sprt import Sprt
from botfray.errors import BotfrayError
from botfray_arena.matches.comparisons import cancel_comparison, start_comparison
from botfray_arena.models import Comparison, Entry, Match, Seat, Version
from botfray_webui.pages.requests import refusals_as_messages, signed_in

MATCHES_SHOWN = 10


class ComparisonForm(forms.Form):
    old = forms.ModelChoiceField(Version.objects.none(), label="Against", empty_label=None)
    elo0 = forms.FloatField(label="A gain that does not count, in Elo")
    elo1 = forms.FloatField(
        label="A gain that must be found, in Elo", help_text="A wider gap ends sooner."
    )


@login_required
def compare_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    user, entry = signed_in(request), get_object_or_404(Entry, pk=entry_id)
    if not entry.bot.is_open_to(user):
        raise PermissionDenied(f"{entry.bot} is not your bot.")
    usable = Entry.objects.filter(
        Q(bot__owner=entry.bot.owner, status__in=Entry.ACCEPTED)
        | Q(bot__is_house=True, status=Entry.Status.ACTIVE),
        bot__game=entry.bot.game,
        variant=entry.variant,
    ).exclude(pk=entry.pk)
    others = Version.objects.filter(entries__in=usable).select_related("bot__owner")
    others = others.order_by("bot__is_house", "bot__name", "-number")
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
    shown = get_object_or_404(Comparison, pk=comparison_id)
    played = shown.matches().filter(status__in=[Match.Status.FINISHED, Match.Status.FAILED])
    faulty = Seat.objects.filter(match__in=played).exclude(fault="").order_by()
    forfeits = dict(faulty.values_list("version").annotate(Count("match", distinct=True)))
    context = {
        "comparison": shown,
        "llr": shown.test.llr(shown.counts),
        "progress": shown.test.progress(shown.counts),
        "outcomes": zip(("0", "½", "1", "1½", "2"), shown.counts, strict=True),
        "forfeits": [(bot, n) for bot in (shown.new, shown.old) if (n := forfeits.get(bot.pk))],
        "matches": played.with_players().order_by("-pk")[:MATCHES_SHOWN],
        "may_stop": request.user.is_staff or request.user.pk == shown.requester_id,
    }
    return render(request, "botfray/comparison.html", context)


@login_required
@require_POST
def stop(request: HttpRequest, comparison_id: int) -> HttpResponse:
    shown = get_object_or_404(Comparison, pk=comparison_id)
    with refusals_as_messages(request):
        cancel_comparison(signed_in(request), comparison_id)
    return redirect(shown)
