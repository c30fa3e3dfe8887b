param name string
param location string
param tags object
param email string
param busId string
param insightsId string
param workspaceId string
param logCapGb int

var logAlerts = [
  {
    name: 'stuck'
    description: 'An object has not become ready. Run slipway describe on it, and see docs/operations.md.'
    severity: 2
    scope: insightsId
    enabled: true
    // The app says so about once a resync, so this window holds at least two lines.
    window: 'PT30M'
    // Each object is a billed time series and an email, so a failing fleet names only its first 100.
    query: '''
traces
| where message has "object is stuck"
| extend line = parse_json(message)
| where tostring(line.message) == "object is stuck"
| summarize timestamp = max(timestamp), reason = take_any(tostring(line.reason)) by object = tostring(line.object)
| top 100 by object asc
'''
    dimensions: [{ name: 'object', operator: 'Include', values: ['*'] }]
    operator: 'GreaterThan'
    threshold: 0
  }
  {
    name: 'timer'
    description: 'The timer has not finished a tick, so nothing is resynced and no lost message is sent again. If log-cap-reached has fired too, only the record of the ticks may be missing: run slipway doctor.'
    severity: 1
    scope: insightsId
    enabled: true
    window: 'PT15M'
    // The row is the app's own span, since host.json drops the host's record of a successful call.
    query: 'requests | where name == "timer" and tobool(success)'
    dimensions: []
    operator: 'LessThan'
    threshold: 1
  }
  // These two read tables that are free, and that the cap does not stop. They are disabled and not
  // left out when the cap is lifted, because a deployment deletes nothing.
  {
    name: 'log-cap-near'
    description: 'The last 24 hours of logs came to 80% of the daily cap. See docs/telemetry.md.'
    severity: 2
    scope: workspaceId
    enabled: logCapGb > 0
    window: 'P1D'
    query: 'Usage | where IsBillable | summarize megabytes = sum(Quantity) | where megabytes > ${logCapGb * 800}'
    dimensions: []
    operator: 'GreaterThan'
    threshold: 0
  }
  {
    name: 'log-cap-reached'
    description: 'Logs have stopped until the daily cap resets. Meanwhile the stuck alert is blind and the timer alert fires. Raise SLIPWAY_LOG_CAP_GB, and see docs/telemetry.md.'
    severity: 1
    scope: workspaceId
    enabled: logCapGb > 0
    // Azure says so once, and the logs may then stay off for up to a day.
    window: 'P1D'
    query: '_LogOperation | where Category =~ "Ingestion" and Detail contains "OverQuota"'
    dimensions: []
    operator: 'GreaterThan'
    threshold: 0
  }
]

resource responders 'Microsoft.Insights/actionGroups@2023-01-01' = {
  name: name
  location: 'global'
  tags: tags
  properties: {
    groupShortName: 'slipway'
    enabled: true
    emailReceivers: empty(email) ? [] : [{ name: 'email', emailAddress: email, useCommonAlertSchema: true }]
  }
}

resource deadLetters 'Microsoft.Insights/metricAlerts@2018-03-01' = {
  name: '${name}-dead-letters'
  location: 'global'
  tags: tags
  properties: {
    description: 'A queue holds dead letters. docs/messages.md lists the reasons.'
    severity: 2
    enabled: true
    scopes: [busId]
    evaluationFrequency: 'PT5M'
    windowSize: 'PT15M'
    criteria: {
      'odata.type': 'Microsoft.Azure.Monitor.SingleResourceMultipleMetricCriteria'
      allOf: [
        {
          criterionType: 'StaticThresholdCriterion'
          name: 'dead-letters'
          metricNamespace: 'Microsoft.ServiceBus/namespaces'
          metricName: 'DeadletteredMessages'
          dimensions: [{ name: 'EntityName', operator: 'Include', values: ['*'] }]
          timeAggregation: 'Maximum'
          operator: 'GreaterThan'
          threshold: 0
        }
      ]
    }
    actions: [{ actionGroupId: responders.id }]
  }
}

resource logs 'Microsoft.Insights/scheduledQueryRules@2022-06-15' = [
  for alert in logAlerts: {
    name: '${name}-${alert.name}'
    location: location
    tags: tags
    kind: 'LogAlert'
    properties: {
      description: alert.description
      severity: alert.severity
      enabled: alert.enabled
      scopes: [alert.scope]
      evaluationFrequency: 'PT15M'
      windowSize: alert.window
      autoMitigate: true
      // A new workspace has no tables to check the query against.
      skipQueryValidation: true
      criteria: {
        allOf: [
          {
            query: alert.query
            dimensions: alert.dimensions
            timeAggregation: 'Count'
            operator: alert.operator
            threshold: alert.threshold
            failingPeriods: { numberOfEvaluationPeriods: 1, minFailingPeriodsToAlert: 1 }
          }
        ]
      }
      actions: { actionGroups: [responders.id] }
    }
  }
]
