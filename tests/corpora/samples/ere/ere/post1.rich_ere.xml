<?xml version="1.0" encoding="UTF-8"?>
<deft_ere kit_id="1" doc_id="post1" source_type="multi_post">
  <hoppers>
    <hopper id="h-1">
      <event_mention id="em-1" type="personnel" subtype="startposition" realis="actual">
        <trigger source="post1" offset="36" length="5">hired</trigger>
      </event_mention>
    </hopper>
    <hopper id="h-2">
      <event_mention id="em-2" type="transaction" subtype="transfermoney" realis="other">
        <trigger source="post1" offset="46" length="4">paid</trigger>
      </event_mention>
    </hopper>
  </hoppers>
</deft_ere>
