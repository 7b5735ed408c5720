from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from botfray.errors import BotfrayError
from botfray_arena.bots.challenges import (
    challenge,
    challenge_result,
    challenges_with_matches,
    possible_challengers,
)
from botfray_arena.models import Entry
from botfray_webui.requests import signed_in


class ChallengeForm(forms.Form):
    own = forms.ModelChoiceField(Entry.objects.none(), label="Your bot", empty_label=None)


@login_required
def challenge_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    user = signed_in(request)
    opponent = get_object_or_404(Entry.objects.visible_to(user), pk=entry_id)
    form = ChallengeForm(request.POST or None)
    own = possible_challengers(user, opponent)
    form.fields["own"].queryset = own  # type: ignore[attr-defined]
    if form.is_valid():
        try:
            matches = challenge(
                user, form.cleaned_data["own"].version, opponent.version, opponent.variant
            )
        except BotfrayError as error:
            form.add_error(None, str(error))
        else:
            return redirect("challenge-result", matches[0].challenge_id)
    context = {"opponent": opponent, "form": form, "has_bots": own.exists()}
    return render(request, "botfray/challenge.html", context, status=400 if form.errors else 200)


@require_safe
def result(request: HttpRequest, challenge_id: int) -> HttpResponse:
    shown = get_object_or_404(challenges_with_matches(request.user), pk=challenge_id)
    context = {"challenge": shown, "result": challenge_result(shown)}
    return render(request, "botfray/challenge_result.html", context)
