//! The mandate module's refusals. The API reports each name, in snake case, as `reason`.

refusals! {
    MandateRefusal {
        AgentNameTaken: Conflict,
        AgentTokenInvalid: Unauthenticated,
        ApproverUnknown: Conflict,
        BudgetInvitationUsed: Conflict,
        BudgetNotAccepted: Conflict,
        ChangeNeedsOwnPasskey: Forbidden,
        HolderNeedsPasskey: Conflict,
        IntentChanged: Conflict,
        MandateRevoked: Conflict,
        ModelDraftUnusable: Conflict,
        ParentUnusable: Conflict,
        PausedFromAbove: Forbidden,
        RestoreUnreconciled: Conflict,
        RevisionOutdated: Conflict,
        SignerSuspended: Conflict,
        SigningNeedsPasskey: Forbidden,
        TokenNameTaken: Conflict,
        TooManyInvitations: Conflict,
        TooManyMandates: Conflict,
        TooManyTokens: Conflict,
    }
}
