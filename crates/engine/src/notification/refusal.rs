//! The notification module's refusals.

refusals! {
    NotificationRefusal {
        ChannelAlreadyAdded: Conflict,
        ChannelGone: Conflict,
        ChannelNotOffered: Forbidden,
        CodeWrong: Conflict,
        MessageNotTaken: Conflict,
        TooManyChannels: LimitReached,
        TooOften: LimitReached,
    }
}
