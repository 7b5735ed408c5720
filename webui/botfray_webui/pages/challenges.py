from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from botfray.errors import BotfrayError
from botfray_arena.matches.challenges import challenge
from botfray_arena.models import Entry
from botfray_webui.pages.requests import signed_in


class ChallengeForm(forms.Form):
    own = forms.ModelChoiceField(Entry.objects.none(), label="Your bot", empty_label=None)


@login_required
def challenge_entry(request: HttpRequest, entry_id: int) -> HttpResponse:
    user = signed_in(request)
    opponent = get_object_or_404(Entry, pk=entry_id)
    form = ChallengeForm(request.POST or None)
    own = Entry.objects.filter(
        bot__owner=user,
        bot__game=opponent.bot.game,
        variant=opponent.variant,
        status__in=Entry.ACCEPTED,
    ).select_related("version__bot__owner")
    form.fields["own"].queryset = own.order_by("-pk")  # type: ignore[attr-defined]
    if form.is_valid():
        try:
            matches = challenge(
                user, form.cleaned_data["own"].version, opponent.version, opponent.variant
            )
        except BotfrayError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Queued {len(matches)} unrated matches. This is the first.")
            return redirect(matches[0])
    context = {"opponent": opponent, "form": form, "has_bots": own.exists()}
    return render(request, "botfray/challenge.html", context, status=400 if form.errors else 200)
