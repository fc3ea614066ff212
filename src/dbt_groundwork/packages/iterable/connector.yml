version: 1
name: iterable
description: What Fivetran's Iterable connector writes.
loader: fivetran
former_packages: iterable_source
materialized: view
freshness: {loaded_at: _fivetran_synced, warn_after_hours: 72, error_after_hours: 168}

tables:
  campaign_history:
    description: Every version of each campaign.
    required: true
    unique: [campaign_id, updated_at]
    columns:
      campaign_id: {from: id, cast: true, not_null: true, description: The campaign.}
      updated_at: &updated_at {type: timestamp, description: When this version was saved.}
      campaign_name: {from: name, description: The campaign's name.}
      campaign_state: {description: "Where the campaign stands, such as Draft, Running or Finished."}
      campaign_type: {from: type, description: Blast or Triggered.}
      send_size: {type: numeric, description: How many users it was sent to.}
      start_at: {type: timestamp, description: When sending starts.}
      ended_at: {type: timestamp, description: When sending ended.}
      created_at: {type: timestamp, description: When the campaign was made.}
      message_medium: &medium {description: "How messages travel, such as Email, Push or SMS."}
      recurring_campaign_id: {cast: true, description: The recurring campaign that this one is a run of.}
      created_by_user_id: {cast: true, description: The Iterable account that made it.}
      updated_by_user_id: {cast: true, description: The Iterable account that saved this version.}
      template_id: {cast: true, description: The template that it sends.}
      workflow_id: {type: numeric, description: The journey that it belongs to.}
      _fivetran_synced: &synced {type: timestamp, description: When Fivetran last wrote the row.}

  campaign_label_history:
    description: The labels of each version of a campaign.
    enabled_by: iterable__using_campaign_label_history
    columns:
      campaign_id: &campaign_id {cast: true, not_null: true, description: The campaign.}
      label: {description: One of its labels.}
      updated_at: *updated_at
      _fivetran_synced: *synced

  campaign_list_history:
    description: The lists that each version of a campaign is sent to.
    columns:
      campaign_id: *campaign_id
      list_id: {cast: true, description: A list that it is sent to.}
      updated_at: *updated_at
      _fivetran_synced: *synced

  campaign_suppression_list_history:
    description: The lists that each version of a campaign is kept from.
    other_names: campaign_supression_list_history  # the connector's spelling until August 2021
    enabled_by: iterable__using_campaign_suppression_list_history
    columns:
      campaign_id: *campaign_id
      suppressed_list_id: {cast: true, description: A list whose members are left out.}
      updated_at: *updated_at
      _fivetran_synced: *synced

  channel:
    description: The channels that messages are sent through, without deleted ones.
    soft_delete: _fivetran_deleted
    unique: channel_id
    columns:
      channel_id: {from: id, cast: true, not_null: true, description: The channel.}
      channel_name: {from: name, description: The channel's name.}
      channel_type: {description: Marketing or Transactional.}
      message_medium: *medium
      _fivetran_synced: *synced

  event:
    description: Everything that was sent to a user, or that a user did.
    required: true
    unique: [unique_event_id, created_at]
    columns:
      event_id: &event_id
        {from: _fivetran_id, cast: true, not_null: true, description: Fivetran's id for the event. Users may share one.}
      unique_event_id:
        key: [event_id, _fivetran_user_id, source_relation]
        not_null: true
        description: A hash of the event, the user and the connection.
      _fivetran_user_id: &user_id {cast: true, description: Fivetran's id for the user. NULL before August 2023.}
      unique_user_key: &user_key
        first_of: [_fivetran_user_id, email]
        description: Fivetran's id for the user, or else the email in lower case.
      campaign_id: {cast: true, description: The campaign behind the event. NULL for an organic one.}
      content_id: {cast: true, description: The content that was sent.}
      created_at: {type: timestamp, description: When it happened.}
      created_on: {date_of: created_at, description: The day when it happened.}
      email: &email {lower: true, description: "The user's email at the time, in lower case."}
      additional_properties: {description: "Further fields, as JSON text."}
      event_name: {description: "What happened, such as emailSend or pushOpen."}
      message_bus_id: {cast: true, description: The message's id in the delivery system.}
      message_id: {cast: true, description: The message.}
      message_type_id: {cast: true, description: The message's type.}
      recipient_state: {description: "For a bounce or complaint, what became of the address."}
      status: {description: The delivery status.}
      transactional_data: {description: "The data given with a transactional send, as JSON text."}
      unsub_source: {description: What caused an unsubscribe.}
      user_agent: {description: The browser or mail client.}
      user_agent_device: {description: The device that the user agent names.}
      _fivetran_synced: *synced

  event_extension:
    description: The details that only some kinds of event have.
    enabled_by: iterable__using_event_extension
    passthrough: iterable_event_extension_pass_through_columns
    unique: unique_event_id
    columns:
      event_id: *event_id
      unique_event_id:
        key: [event_id, _fivetran_user_id, source_relation]
        description: The same hash as the event has.
      is_app_already_running: {from: app_already_running, type: boolean, description: Whether the app was open when a push came.}
      badge: {description: The badge that a push sets on the app's icon.}
      catalog_collection_count: {type: numeric, description: How many catalog collections the message used.}
      catalog_lookup_count: {type: numeric, description: How many catalog look-ups the message made.}
      canonical_url_id: {cast: true, description: The id of the clicked address in its canonical form.}
      is_content_available: {from: content_available, type: boolean, description: Whether a push wakes the app in the background.}
      content_id: {cast: true, description: The content that was sent.}
      device: {description: The user's device.}
      email_id: {cast: true, description: The email that was sent.}
      email_subject: {description: Its subject line.}
      experiment_id: {description: The experiment that the message was part of.}
      from_phone_number_id: {type: numeric, description: The id of the number that sent an SMS.}
      from_smssender_id: {type: numeric, description: The id of the SMS sender.}
      link_id: {cast: true, description: The link that was clicked.}
      link_url: {description: That link's address.}
      locale: {description: The message's locale.}
      payload: {description: "The data sent with a push, as JSON text."}
      platform_endpoint: {description: The endpoint that a push went to.}
      push_message: {description: The text of a push.}
      region: {description: The region where the user was.}
      sms_message: {description: The text of an SMS.}
      to_phone_number: {description: The number that an SMS went to.}
      url: {description: The address that the event concerns.}
      workflow_id: {cast: true, description: The journey that sent the message.}
      workflow_name: {description: That journey's name.}
      city: {description: The city where the user was.}
      clicked_url: {description: The address clicked in an in-app message.}
      country: {description: The country where the user was.}
      error_code: {description: The provider's code for a failed delivery.}
      expires_at: {type: timestamp, description: When an in-app message expires.}
      from_phone_number: {description: The number that sent an SMS.}
      in_app_body: {description: The body of an in-app message.}
      is_sms_estimation: {type: boolean, description: Whether the SMS and MMS counts are estimates.}
      labels: {description: The campaign's labels at the time.}
      message_status: {description: The provider's status for the message.}
      mms_send_count: {type: numeric, description: How many MMS were sent.}
      reason: {description: Why a send was skipped.}
      sms_send_count: {type: numeric, description: How many SMS segments were sent.}
      _fivetran_synced: *synced
      _fivetran_user_id: *user_id

  list:
    description: Lists of users, without deleted ones.
    soft_delete: _fivetran_deleted
    unique: list_id
    columns:
      list_id: {from: id, type: integer, not_null: true, description: The list.}
      list_name: {from: name, description: The list's name.}
      list_type: {description: "How it is filled, such as Standard or Dynamic."}
      created_at: {type: timestamp, description: When the list was made.}
      list_description: {from: description, description: What its maker wrote about it.}
      _fivetran_synced: *synced

  list_user:
    description: Who is on each list today. Connections have had it since 2025.
    columns:
      _fivetran_user_id: {from: _fivetran_id, cast: true, not_null: true, description: Fivetran's id for the user.}
      list_user_index: {from: index, type: integer, description: The list's place among the user's lists.}
      list_id: {type: integer, description: The list.}
      _fivetran_synced: *synced

  message_type:
    description: The kinds of message within each channel, without deleted ones.
    soft_delete: _fivetran_deleted
    unique: message_type_id
    columns:
      message_type_id: {from: id, cast: true, not_null: true, description: The message type.}
      message_type_name: {from: name, description: Its name.}
      channel_id: {cast: true, description: The channel that it belongs to.}
      message_type_created_at: {from: created_at, type: timestamp, description: When it was made.}
      frequency_cap: {description: The most messages that a user may get in a period.}
      rate_limit_per_minute: {description: The most messages sent in a minute.}
      subscription_policy: {description: Whether users opt in or opt out.}
      message_type_updated_at: {from: updated_at, type: timestamp, description: When it was last changed.}
      _fivetran_synced: *synced

  template_history:
    description: Every version of each template.
    unique: [template_id, updated_at]
    columns:
      template_id: {from: id, cast: true, not_null: true, description: The template.}
      template_name: {from: name, description: The template's name.}
      template_type: {description: "What it is for, such as Base, Blast or Triggered."}
      created_at: {type: timestamp, description: When the template was made.}
      client_template_id: {cast: true, description: Your own id for it.}
      creator_user_id: {cast: true, description: The Iterable account that made it.}
      message_type_id: {cast: true, description: The type of the messages made from it.}
      updated_at: *updated_at
      _fivetran_synced: *synced

  user_history:
    description: Every version of each user's profile.
    required: true
    passthrough: iterable_user_history_pass_through_columns
    unique: [unique_user_key, updated_at]
    columns:
      _fivetran_user_id: &own_user_id {<<: *user_id, from: _fivetran_id}
      email: *email
      updated_at: *updated_at
      user_id: {cast: true, description: Your own id for the user.}
      first_name: {description: The user's first name.}
      last_name: {description: The user's last name.}
      email_list_ids: {cast: true, description: "The user's lists, as a JSON array. Deprecated in October 2025."}
      phone_number: {description: The user's phone number.}
      signup_date: {type: timestamp, description: When the user signed up.}
      signup_source: {description: How the user signed up.}
      iterable_user_id: {cast: true, description: Iterable's id for the user.}
      _fivetran_synced: *synced
      unique_user_key: {<<: *user_key, not_null: true}

  user_unsubscribed_channel:
    description: The channels that users have left.
    other_names: user_unsubscribed_channel_history
    unique: unsub_channel_unique_key
    columns:
      email: &hidden_email {lower: true, hidden: true}
      email_as_written: &email_as_written {from: email, hidden: true}
      _fivetran_user_id: *own_user_id
      unique_user_key: *user_key
      channel_id: {cast: true, not_null: true, description: The channel.}
      unsub_channel_unique_key:
        key: [_fivetran_user_id, channel_id, email_as_written, updated_at, source_relation]
        description: A hash that tells the rows apart.
      latest_batch_index:
        rank: {per: [unique_user_key, channel_id], by: updated_at}
        description: 1 for the user's newest row about this channel.
      updated_at: &left_at {type: timestamp, description: When the profile showed it. NULL since August 2023.}
      _fivetran_synced: *synced

  user_unsubscribed_message_type:
    model: user_unsub_message_type
    description: The message types that users have left.
    other_names: user_unsubscribed_message_type_history
    enabled_by:
      - iterable__using_user_unsubscribed_message_type
      - iterable__using_user_unsubscribed_message_type_history
    unique: unsub_message_type_unique_key
    columns:
      email: *hidden_email
      email_as_written: *email_as_written
      _fivetran_user_id: *own_user_id
      unique_user_key: *user_key
      message_type_id: {cast: true, not_null: true, description: The message type.}
      unsub_message_type_unique_key:
        key: [_fivetran_user_id, email_as_written, message_type_id, updated_at, source_relation]
        description: A hash that tells the rows apart.
      latest_batch_index:
        rank: {per: [unique_user_key, message_type_id], by: updated_at}
        description: 1 for the user's newest row about this message type.
      updated_at: *left_at
      _fivetran_synced: *synced
